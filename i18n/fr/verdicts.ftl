## The verdict card

verdict = Verdict
verdict-none = Choisissez la meilleure réponse, ou faites-la désigner
verdict-deciding = Décision en cours
verdict-unfinished = Inachevé
verdict-stop = Arrêter la décision
verdict-fold = Masquer les détails du verdict
verdict-unfold = Afficher les détails du verdict
verdict-share = Réponses retenues : { $count } sur { $all }
finding-winner = { $name } l’emporte
finding-only-one = Pas de gagnant : seul { $name } a répondu en entier
finding-too-close = Trop serré pour trancher
finding-abstained = Pas de verdict
orders-agreed = Les deux ordres concordent
orders-disagreed = Les ordres divergent
left-out-unfinished = Écarté : { $name } n’avait pas fini
left-out-failed = Écarté : { $name } a échoué
left-out-cut = Écarté : { $name } a été coupé
left-out-empty = Écarté : { $name } n’a donné aucun texte
scores-out-of = Sur 10
vote = Voter
vote-count = { $count } sur { $all }
topics-agree = Points d’accord
topics-disagree = Points de désaccord
topics-wanted = Lister les accords et les désaccords
topics-missing = Pas de liste des accords. { $cause }
topic-not-covered = Non abordé

## Judging and merging

judge-ellipsis = Juger…
judge-title = Juger les réponses
judge-verb = Lancer le jugement
judge-detail = Les juges ne voient aucun nom, et voient chaque paire dans les deux ordres. Les réponses inachevées sont écartées.
judge-panel = Juges
judge-add = Ajouter un juge
judge-rubric = Critères
judge-result = Juge { $name } : { $result }
judge-abstained = abstention
judge-stood-aside = récusé, car chaque paire contenait sa réponse
judge-flipped = Son avis a changé avec l’ordre pour { $count } paires sur { $all }, comptées comme nulles
judge-judged-own = Il a jugé sa propre réponse, faute d’autre juge
merge-ellipsis = Fusionner…
merge-title = Fusionner les réponses
merge-verb = Lancer la fusion
merge-detail = Après un jugement ou un vote, les meilleures réponses sont fusionnées, et sinon toutes. Les réponses inachevées sont écartées.
merge-go-on = Continuer depuis la fusion
merged = Fusion
merger = Fusion par
merger-none = Personne
forecast-calls = { $count } { $count ->
    [one] appel
   *[other] appels
    } · { $cost }
forecast-about = Environ { $cost }
forecast-at-least = { $cost } ou plus

## Differences

diff-ellipsis = Différences…
diff-title = Différences mot à mot
diff-from = Première réponse
diff-to = Seconde réponse
diff-same = Les réponses sont identiques
diff-cut = La suite est trop longue pour être affichée ici. « plenum run diff » affiche tout.
repeat-agent = Interroger seulement { $name }, { $count } fois

## Blind

blind = À l’aveugle
blind-answer = Réponse { $number }
blind-line-up = { $count } agents, masqués jusqu’à votre choix
blind-until-pick = Choisissez la meilleure réponse pour voir qui a écrit quoi
blind-not-whole = Cette réponse est incomplète. La cause s’affichera après votre choix.
blind-warning = Certains agents ne peuvent pas tout recevoir. Choisissez une réponse pour savoir pourquoi.
blind-journal = Les étapes révéleraient qui a écrit quoi. Désactivez « À l’aveugle » dans la comparaison pour les voir.

## Councils

council = Conseil
council-edit = Modifier le conseil…
council-save-as = Enregistrer comme conseil…
council-detail = Un conseil est un agent. Il interroge { $members }, puis tranche entre leurs réponses.
council-votes = Compter d’abord les réponses identiques
council-remove-detail = Ses réponses restent dans l’historique

## Causes

cause-no-method = Aucun moyen de trancher. Nommez un juge, demandez un vote ou nommez un agent pour fusionner.
cause-too-many-judges = Un jury compte au plus { $limit } juges
cause-too-many-calls = Il faudrait plus de { $limit } appels. Réduisez le nombre d’agents, de juges ou de conseils imbriqués.
cause-nothing-to-decide = Aucune réponse n’est complète, il n’y a donc rien à départager. Reposez la question.
cause-reply-unreadable = Sa réponse ne contenait aucun verdict lisible. Réessayez, ou prenez un modèle plus puissant.
cause-answers-do-not-fit = Les réponses font environ { $tokens } jetons, mais { $agent } n’en accepte que { $room }. Prenez un modèle plus grand.
cause-no-such-council = Aucun conseil ne s’appelle « { $name } »
cause-member-left-out = Le conseil a tranché sans { $agent }, qui n’a pas donné de réponse complète
cause-council-undecided = Le conseil n’a pas trouvé de gagnant. Voici la réponse de { $agent }, le premier des mieux placés.

## Actions

action-new-blind-comparison = Nouvelle comparaison à l’aveugle
action-judge = Juger cette comparaison…
action-vote = Voter : compter les réponses identiques
action-merge = Fusionner les réponses…
action-diff = Voir les différences entre deux réponses…
obstacle-needs-two-answers = Il faut deux réponses terminées
judge-default-rubric = D’abord l’exactitude, puis le caractère complet de la réponse, puis la clarté.
