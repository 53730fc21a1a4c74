skills-title = Compétences
skills-lead = Une compétence explique à un agent comment mener un type de tâche. Écrivez-en une, essayez-la sur vos modèles, puis envoyez-la à vos agents.
skills-templates-detail = Chacun est une compétence valide, prête à être modifiée
skills-blank = Compétence vierge
skills-blank-detail = Un nom, une description et la place pour votre prompt
skills-review = Relire une modification
skills-review-detail = Classe les risques, avec une liste de contrôle à part
skills-style = Écrire dans un style maison
skills-style-detail = Transforme des notes en un texte court et clair
skills-script = Utiliser un script
skills-script-detail = Fournit un petit programme C# que l’agent exécute
action-new-skill = Nouvelle compétence…
action-skill-templates = Modèles de compétences
action-draft-skill = Faire rédiger une compétence…
action-install-skill = Installer une compétence…
action-update-skills = Chercher des mises à jour de compétences…
action-open-project = Ouvrir un projet…
action-refresh-skills = Redemander leurs compétences aux agents
action-test-skill = Tester en discussion
action-compare-skill = Comparer avec et sans
action-improve-skill = Améliorer la compétence…
action-duplicate-skill = Dupliquer la compétence…
action-remove-skill = Supprimer la compétence…
obstacle-no-skill = Aucune compétence n’est ouverte
skills-lives-on-agent = Elle réside sur un agent, où elle peut seulement être dépréciée
skills-remove-detail = Son dossier quitte la bibliothèque. Plenum le conserve : vous pourrez le rétablir.
skills-add = Ajouter une compétence
skills-search = Chercher une compétence
skills-empty = Aucune compétence
skills-no-match = Aucune compétence ne correspond
skills-in-plenum = Dans le dossier de Plenum
skills-in-project = Projet { $name }
skills-in-folder = Dans { $name }
skills-on-agent = Sur { $name }
skills-shelf-failed = Lecture incomplète
skills-mark-error = Erreur
skills-mark-pull = Récupérer
skills-mark-draft = Brouillon
skills-mark-deprecated = Dépréciée
skills-changed-on-agent = Modifiée sur l’agent
skills-edited-since = Modifiée depuis la version { $version }
skills-version = Version { $version }
skills-shadowed = Une autre du même nom l’emporte
skills-no-description = Pas encore de description
skills-project-title = Ouvrir un projet
skills-project-detail = Les compétences de ses dossiers .agents/skills et .claude/skills rejoignent la bibliothèque
skills-project-folder = Dossier du projet
skills-project-menu = Menu du projet
skills-open = Ouvrir
skills-close-project = Fermer le projet
skills-trust-title = Faites-vous confiance à ce projet ?
skills-trust-detail = Ses compétences et son AGENTS.md sont des instructions qu’un agent suivra, et les compétences peuvent contenir du code. Sans votre confiance, vous pouvez les lire et les modifier, mais aucun agent n’est chargé de les suivre.
skills-trust = Faire confiance
skills-trust-ellipsis = Faire confiance au projet…
skills-read-only = Ne pas faire confiance
skills-distrust = Ne plus faire confiance au projet
skills-untrusted = Non approuvé
skills-untrusted-detail = Aucun agent ne les reçoit
skills-choose-folder = Dossier…
skills-choose-package = Paquet…
skills-needs-path = Saisissez ou choisissez un chemin
skills-needs-url = Saisissez l’adresse d’un dépôt
skills-needs-name = Donnez un nom à la compétence
skills-needs-agent = Connectez d’abord un agent
skills-shelf = Emplacement
skills-agent = Agent à interroger
skills-writing = L’agent écrit…
skills-new-title = Nouvelle compétence
skills-name-hint = Relire une migration
skills-template = Modèle
skills-create = Créer
skills-wish = Ce qu’elle doit faire
skills-wish-hint = Chercher les verrous d’une migration SQL et classer ses risques
skills-write = Rédiger
skills-ask-again = Redemander
skills-install-title = Installer une compétence
skills-from-path = Dossier ou paquet
skills-from-git = Registre git
skills-path = Dossier d’une compétence ou .skillpkg
skills-repository = Adresse du dépôt
skills-repository-hint = https://example.com/team/skills.git
skills-none-there = Aucune compétence à cet endroit
skills-search-found = Chercher parmi les { $count } compétences
skills-runs-nothing = L’installation copie les fichiers sans en exécuter aucun
skills-preview = Aperçu
skills-install = Installer
skills-replace = La remplacer
skills-file = Fichier affiché
skills-file-count = { $count ->
    [one] { $count } fichier
    *[other] { $count } fichiers
    }
skills-executable = Exécutable
skills-not-text = Pas du texte, { $size }
skills-more-warnings = Et { $count } de plus
skills-updates-title = Mises à jour des compétences installées
skills-up-to-date = Aucune compétence installée n’a de mise à jour
skills-show-changes = Voir les modifications
skills-update = Mettre à jour
skills-updated = { $name } est à jour
skills-update-overwrites = Vous avez modifié cette compétence, et la mise à jour remplace ces changements. Ils restent parmi ses versions.
skills-side-draft = Avec le brouillon
skills-side-saved = Avec la version enregistrée
skills-side-without = Sans la compétence
skills-compare-title = Comparer avec et sans
skills-compare-three = Un même agent répond avec votre brouillon, avec la version enregistrée et sans elle. Le classement ignore ces manches.
skills-compare-two = Le prompt n’a pas de modification en attente : un même agent répond avec la compétence et sans elle. Le classement ignore ces manches.
skills-one-prompt = Un seul prompt
skills-test-prompts = Prompts de test
skills-prompt = Prompt à essayer
skills-prompt-hint = Ce que l’on demanderait
skills-keep-test = Garder comme prompt de test
skills-test-number = Prompt de test { $number }
skills-expected = Votre note sur ce que contient une bonne réponse
skills-add-test = Ajouter un prompt de test
skills-tests-detail = Ils font partie du brouillon. Les { $limit } premiers sont lancés, chacun indépendamment des autres.
skills-run = Lancer la comparaison
skills-improve-title = Améliorer la compétence
skills-improve-wish = Ce qui doit changer
skills-improve-hint = Laissez vide pour la rendre plus claire
skills-propose = Proposer une modification
skills-proposal = La proposition : +{ $added } −{ $removed }
skills-no-change = L’agent ne changerait rien
skills-take = Reprendre dans le brouillon
skills-install-clash = Une compétence de ce nom existe déjà. Si vous la remplacez, elle reste comme version.
action-copy-specialist = Copier un spécialiste…
skills-specialist = Spécialiste
specialist-description = { $name ->
    [accessibility] Trouve ce qui empêche d’utiliser une interface avec un lecteur d’écran, au clavier ou avec une vue faible. Pour auditer des vues web, mobiles ou de bureau selon WCAG 2.2 AA.
    [agent-coach] Trouve pourquoi les agents de code perdent des tours ou échouent dans un projet, et ce qui les aiderait. Quand les tâches coûtent trop ou reviennent souvent de la revue.
    [api-changes] Trouve les changements qui casseraient le code des utilisateurs d’une API. Avant une version, ou pour relire une interface publique.
    [architecture] Compare les dépendances entre modules aux règles du projet et à une révision antérieure. Pour trouver les couches enfreintes, les cycles et les dérives.
    [bug-forecast] Prédit, d’après l’historique du projet, les erreurs qu’un changement prévu risque d’amener. Avant un travail risqué.
    [carbon] Trouve le calcul payé mais inutilisé et en estime l’énergie. Pour réduire l’empreinte carbone des compilations, des tâches et des services.
    [ci-failures] Trouve pourquoi une vérification ou une tâche de CI échoue ou a ralenti, et la plus petite réparation. Avec un journal d’échec, ou pour examiner un pipeline.
    [code-review] Relit un diff, ou les modifications non validées, et commente ligne par ligne. Avant un commit ou une fusion, ou pour un avis rapide sur un fichier.
    [compliance] Rassemble les preuves qu’un dépôt contient pour les contrôles SOC 2, ISO 27001 ou RGPD, et nomme les manques. Pour préparer un audit.
    [debate] Pèse les options d’une décision technique, ou tranche un désaccord entre revues. Quand plusieurs voies se défendent.
    [design-to-code] Transforme une maquette ou la description d’un écran en étapes qui emploient les composants du projet. Avant de construire une vue.
    [diagrams] Dessine en Mermaid les parties et les flux d’un projet, d’après son code. Pour expliquer un système ou renouveler des diagrammes périmés.
    [documentation] Trouve la documentation fausse ou manquante en la comparant au code. Après un grand changement ou avant une version.
    [domain-rules] Vérifie le code selon les règles de son domaine : paiements, santé, commerce ou appareils. Quand une faute tiendrait au sens plutôt qu’à la syntaxe.
    [flaky-tests] Trouve les tests dont le résultat change sans que le code change, et compare les exécutions. Quand la CI échoue au hasard ou que la suite ralentit.
    [git-history] Trouve les gros fichiers et les secrets divulgués dans l’historique d’un dépôt. Quand le clonage est lent, ou avant de rendre un dépôt public.
    [hostile-input] Cherche les entrées qui feraient planter, bloquer ou dévier un analyseur ou un gestionnaire. Pour durcir le code qui lit des fichiers, des requêtes ou des saisies.
    [ideas] Propose des fonctions et des améliorations qui prolongent ce que le projet a déjà. Pour remplir une feuille de route.
    [library-docs] Compare les appels aux bibliothèques à la documentation des versions utilisées. Quand une API est mal connue ou qu’un appel peut être périmé.
    [licences] Trouve les dépendances et les fichiers copiés dont la licence est incompatible ou dont la mention manque. Avant une version ou après l’ajout de dépendances.
    [localisation] Trouve les textes intraduisibles et les catalogues incomplets. Avant d’ajouter une langue, ou quand les traductions ont pris du retard.
    [notebooks] Trouve les notebooks qui ne donneraient pas les mêmes résultats relancés depuis le début. Avant de partager des notebooks Jupyter ou de s’y fier.
    [performance] Trouve le code dont le temps ou la mémoire croît plus vite que ses données. Quand c’est lent, ou avant une hausse de la charge.
    [regression-test] Transforme un incident, une trace d’appels ou un rapport de bogue en un test qui échoue pour la même raison. Après une panne en production.
    [release] Détermine la prochaine version, rédige ses notes et liste ce qui la bloque. Pour préparer une publication.
    [roadmap] Découpe un objectif en jalons ordonnés, chacun livrable. Pour planifier les prochains mois d’un projet.
    [schema-change] Planifie un changement de base de données sans perte ni interruption. Avant de renommer, retyper, scinder ou supprimer ce qui contient des données.
    [security] Suit les entrées non fiables jusqu’aux endroits où elles peuvent nuire. Pour chercher les failles d’un service, d’un outil ou d’une bibliothèque.
    [setup] Vérifie qu’une machine neuve peut compiler et lancer le projet, y compris pour Android et iOS. Quand il ne marche que sur une machine, ou pour une installation reproductible.
    [snippets] Exécute un bout de code, ou les exemples de la documentation, et rapporte ce qui se passe vraiment. Pour essayer une idée ou vérifier des exemples.
    [spec-review] Intègre les retours dans une spécification, et trouve ce qui est ambigu ou invérifiable. Avant de l’approuver, ou après le rejet du travail.
    [tech-debt] Classe la dette technique selon son coût et note la santé du code. Pour décider quoi nettoyer d’abord, ou voir si un projet se dégrade.
    [test-gaps] Trouve les comportements qu’aucun test ne défend, et conçoit ces tests. Pour gagner en confiance dans un module ou un changement.
    [tour] Explique un dépôt, ou une de ses parties, à qui le découvre. Pour accueillir quelqu’un, ou comprendre un morceau de code.
    [triage] Établit ce qu’une demande veut vraiment, sa taille et comment la découper. Pour une tâche ou un ticket flou, avant de commencer.
    [upgrade] Planifie le passage à un langage, un framework ou une bibliothèque plus récents, par étapes qui gardent le projet en marche. Pour une mise à niveau majeure ou un changement de pile.
   *[other] { $own }
    }
