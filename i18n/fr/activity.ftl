## Activity

activity = Activité
activity-runs = Exécutions
activity-usage = Utilisation
activity-run = Exécution
activity-run-list = Liste des exécutions
activity-state = État
activity-tokens = Jetons
activity-cost = Coût
activity-started = Début
activity-journal = Journal
activity-no-runs = Aucune exécution pour l’instant
activity-no-runs-detail = Chaque question apparaît ici, avec les requêtes envoyées et leur coût.
activity-unreadable = Lecture impossible
status-done = Terminé
count-thousands = { $value } k
count-millions = { $value } M
limit-spent-of = { $amount } sur { $limit } aujourd’hui
limit-used-up = Plafond atteint : { $amount } sur { $limit }
limit-detail = Au plafond, rien de payant avant minuit
limit-field = Plafond quotidien en dollars
limit-none = Aucun
limit-set = Fixer le plafond
limit-warning = { $percent } % du plafond quotidien de { $limit } sont dépensés
limit-warning-reached = Le plafond quotidien de { $limit } est atteint. Les modèles payants sont arrêtés jusqu’à minuit, sauf si vous le relevez dans Activité.
journal-steps = Étapes de l’exécution
journal-back = Retour aux exécutions
journal-open-conversation = Ouvrir la conversation
journal-asked = Question posée
journal-sent = Requête envoyée
journal-rejected = Échec de la requête
journal-overflowed = Les essais suivants ne sont pas consignés
journal-began = Premier jeton
journal-rest-elsewhere = La suite est dans la conversation.
journal-request-size = { $bytes } { $bytes ->
    [one] octet
   *[other] octets
    }, secrets masqués
journal-abridged = Les passages longs et les fichiers sont omis ici, à chaque […]
journal-tokens = Jetons : { $input } en entrée, { $output } en sortie
usage-period = Période
usage-last-days = { $count } derniers jours
usage-tokens-detail = Entrée et sortie, par jour
usage-cost-detail = Des modèles tarifés, par jour
usage-mean-detail = Durée moyenne, à minimiser
usage-whole-answer = Réponse entière
usage-answers = Réponses
usage-others = Autres agents
usage-none = Aucune question sur cette période
usage-none-detail = Jetons, coût et vitesse apparaissent ici par agent et par jour.

## The spending limit

cause-limit-reached = Le plafond quotidien de { $limit_dollars } $ est atteint. Relevez-le dans Activité, interrogez un modèle gratuit ou attendez minuit.
cause-prompt-over-limit = Cette question dépasserait à elle seule le plafond de { $limit_dollars } $ et n’a pas été envoyée. Raccourcissez-la ou relevez le plafond dans Activité.
cause-bad-limit = Le plafond est un montant en dollars, positif ou nul. Laissez vide pour le lever.

## Names for screen readers

journal-step = Détail de l’étape
usage-plots = Graphiques et totaux
steps-open-workflow = Ouvrir le workflow
steps-whole-run = Toute l’exécution
calls = Passerelle
calls-list = Appels reçus par la passerelle
calls-call = L’appel choisi
calls-none = Aucun appel pour l’instant
calls-none-detail = Ce qui arrive par la passerelle avec une clé apparaît ici. Hébergez-en une et créez des clés dans les paramètres.
calls-only-starts = Seul le début d’une longue question ou réponse est conservé
