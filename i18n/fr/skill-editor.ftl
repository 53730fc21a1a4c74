skill-editor-unreadable = Impossible d’ouvrir cette compétence
skill-editor-loading = Ouverture de la compétence…
skill-editor-more = Autres actions sur cette compétence
skill-editor-draft-saved = Brouillon enregistré
skill-editor-draft-saving = Enregistrement…
skill-editor-draft-lost = Brouillon non enregistré
skill-editor-form = Formulaire
skill-editor-prompt = Prompt
skill-editor-description = Description
skill-editor-files = Fichiers
skill-editor-raw = Source
skill-editor-text-of = Texte : { $name }
skill-editor-prompt-hint = Ce que l’agent doit faire, en Markdown
skill-editor-description-hint = Une description plus longue pour les lecteurs, en Markdown
skill-editor-preview = Aperçu
skill-editor-tokens = { $path } · { $count ->
    [one] environ { $count } jeton
    *[other] environ { $count } jetons
    }
skill-editor-title = Titre
skill-editor-title-hint = Un nom lisible
skill-editor-when = Quand l’utiliser
skill-editor-length = { $count } sur { $limit }
skill-editor-tools = Outils autorisés
skill-editor-triggers = Phrases qui l’appellent sur Hercules
skill-editor-compatibility = Ce dont elle a besoin
skill-editor-compatibility-hint = Des programmes, ou le réseau
skill-editor-license = Licence
skill-editor-add-chip = Ajouter…
skill-editor-form-refused = Modifiez ces champs dans Source. { $cause }
skill-editor-diagnostics = Diagnostics
skill-editor-errors = { $count ->
    [one] { $count } erreur
    *[other] { $count } erreurs
    }
skill-editor-warnings = { $count ->
    [one] { $count } alerte
    *[other] { $count } alertes
    }
skill-editor-hints = { $count ->
    [one] { $count } conseil
    *[other] { $count } conseils
    }
skill-editor-place = { $part }, ligne { $line }
skill-editor-more-found = Et { $count } de plus
skill-editor-valid = Les champs sont valides et l’analyse n’a rien trouvé
skill-editor-fix-quote = Mettre entre guillemets
skill-editor-fix-name = La nommer { $name }
skill-editor-fix-file = Créer le fichier
skill-editor-fix-encoding = Passer en UTF-8 simple
skill-editor-add-file = Ajouter un fichier
skill-editor-add = Ajouter
skill-editor-rename = Renommer
skill-editor-rename-file = Renommer le fichier
skill-editor-remove-file = Supprimer le fichier
skill-editor-path = Chemin dans la compétence
skill-editor-executable = Exécutable
skill-editor-binary = Ce fichier n’est pas du texte. Il est gardé tel quel
skill-editor-no-files = Aucun script ni référence. Ajoutez un fichier et citez-le dans le prompt
skill-editor-files-stay = Hercules ne garde aucun fichier : ceux-ci restent dans le brouillon
skill-editor-changes = Modifications
skill-editor-diff = Lignes modifiées
skill-editor-saved = Enregistré sur le disque
skill-editor-your-draft = Votre brouillon
skill-editor-same = Aucune différence avec « { $other } »
skill-editor-no-lines = { $path } diffère, mais par aucune ligne de texte
skill-editor-changed-file = Fichier modifié
skill-editor-next-change = Modification suivante
skill-editor-previous-change = Modification précédente
skill-editor-revert-change = Annuler cette modification
skill-editor-revert-all = Tout annuler
skill-editor-undo = Rétablir
skill-editor-fold = Masquer le volet inférieur
skill-editor-unfold = Afficher le volet inférieur
skill-editor-version = Version { $number }
skill-editor-version-on = Version { $number } sur { $agent }
skill-editor-no-versions = Aucune version. Chaque enregistrement ou envoi en crée une
skill-editor-changed-on-disk = Cette compétence a changé sur le disque depuis le début de votre brouillon. Modifications montre les différences
skill-editor-changed-on-agent = Cette compétence a changé sur son agent depuis le début de votre brouillon. Modifications montre les différences
skill-editor-overwrite = Écraser avec mon brouillon
skill-editor-keep-draft = Garder mon brouillon
skill-editor-take-theirs = Abandonner mon brouillon
skill-editor-export = Exporter en paquet…
skill-editor-export-title = Exporter en paquet
skill-editor-export-detail = Convertit le brouillon en .skillpkg, que Hercules peut importer.
skill-editor-save = Enregistrer la compétence
skill-editor-last-copy = Dernière copie connue de l’agent
skill-editor-without-agent = L’agent ne peut pas fournir cette compétence pour le moment. Continuez votre brouillon et envoyez-le plus tard.
skill-editor-tester = Tester avec
skill-editor-assistants = Assistants qui peuvent la charger
skill-editor-give = La donner à un assistant
skill-editor-tools-detail = Pour les paquets et d’autres programmes. Les assistants de Plenum s’en tiennent à leurs propres autorisations.
