## Formats

language-english = English
language-russian = Русский
language-french = Français
language-chinese = 简体中文
decimal-separator = ,
date-pattern = %d/%m/%Y
seconds = { $value } s
dollars = { $value } $
percent = { $value } %
today = Aujourd’hui
yesterday = Hier
control-of = { $control } : { $name }
key-enter = Entrée
key-shift-enter = Maj+Entrée
key-escape = Échap
key-tab = Tab

## Common words

cancel = Annuler
save = Enregistrer
clear = Effacer
copy = Copier
copied = Copié
edit = Modifier…
remove = Retirer
remove-ellipsis = Retirer…
remove-named = Retirer { $name }
remove-title = Retirer « { $name } » ?
close-named = Fermer { $name }
name = Nom
nothing-matches = Aucun résultat
agents = Agents
history = Historique
compare = Comparer
welcome = Bienvenue
settings = Paramètres
agent-count = { $count } { $count ->
    [one] agent
   *[other] agents
    }
model-count = { $count } { $count ->
    [one] modèle
   *[other] modèles
    }

## Actions

group-commands = Commandes
group-go-to = Aller à
group-view = Affichage
action-new-comparison = Nouvelle comparaison
action-add-to-line-up = Ajouter un agent à la sélection…
action-save-line-up = Enregistrer cette sélection…
action-stop-all = Arrêter toutes les réponses
action-previous-question = Question précédente
action-next-question = Question suivante
action-add-connection = Nouvelle connexion…
action-scan = Analyser cet ordinateur
    .on-gateway = Analyser l’ordinateur de la passerelle
action-palette = Palette de commandes
action-quit = Quitter
action-search-history = Chercher dans l’historique
action-find-agents = Trouver des agents
action-toggle-sidebar = Afficher ou masquer la barre latérale
action-next-tab = Onglet suivant
action-previous-tab = Onglet précédent
action-split-right = Scinder à droite
action-split-down = Scinder en bas
action-float-tab = Détacher l’onglet
action-dock-tab = Ancrer l’onglet
action-close-tab = Fermer l’onglet
action-reset-layout = Réinitialiser la disposition
action-dark-theme = Thème sombre
action-light-theme = Thème clair
action-system-theme = Thème du système
action-zoom-in = Zoom avant
action-zoom-out = Zoom arrière
action-zoom-reset = Taille réelle
obstacle-needs-comparison = Seulement dans une comparaison
obstacle-nothing-asked = Aucune question posée
obstacle-no-other-question = Il n’y en a pas
obstacle-needs-two-tabs = Il faut deux onglets
obstacle-no-room = Plus de place pour un volet
obstacle-needs-docked-tab = Seulement pour un onglet ancré
obstacle-needs-floating-tab = Seulement pour un onglet détaché

## Palette

search-commands = Chercher une commande ou une comparaison
search-agents = Chercher un agent
palette-move = Parcourir
palette-run = Exécuter
palette-add = Ajouter
palette-agents-hint = Tapez @ pour les agents
palette-unlisted-hint = Ou tapez connexion/modèle
not-listed = Non listé par son serveur

## Shell

main-menu = Menu principal
resize-pane = Redimensionner le volet
tab-menu = Menu de l’onglet
no-tab-open = Aucun onglet ouvert
no-agents = Aucun agent pour l’instant
connect-an-agent = Connecter un agent…
agents-online = { $count } en ligne
offline = hors ligne
local-engine = Moteur local
no-agents-online = Aucun agent en ligne
agents-online-of = { $online } { $online ->
    [one] agent
   *[other] agents
    } sur { $all } en ligne
nothing-running = Rien en cours
answers-streaming = { $count } { $count ->
    [one] réponse
   *[other] réponses
    } en cours
spent-today = { $amount } aujourd’hui
not-saved = Non enregistré
notifications = Notifications
no-notifications = Rien pour l’instant
store-unusable = Plenum ne peut pas ouvrir ses données
unexpected-reply = Le moteur a envoyé une réponse que ce studio ne comprend pas

## Welcome

welcome-title = Bienvenue dans Plenum
welcome-lead = Posez la même question à plusieurs agents, lisez leurs réponses côte à côte et gardez la meilleure
step-connect = Connectez des agents
step-ask = Posez une question
step-pick = Choisissez la meilleure réponse
looking-for-agents = Recherche sur cet ordinateur
    .on-gateway = Recherche sur la passerelle
found-count = { $count } { $count ->
    [one] trouvé
   *[other] trouvés
    } sur cet ordinateur
    .on-gateway = Sur la passerelle : { $count }
found-nothing = Rien trouvé sur cet ordinateur
    .on-gateway = Rien trouvé sur la passerelle
found-nothing-detail = Lancez Ollama, LM Studio, llama.cpp ou un autre serveur de modèles et relancez l’analyse, ou connectez-vous ci-dessous.
scanned-in = Analysé en { $time }
scanning-now = Analyse en cours
scan-again = Relancer l’analyse
ready = Prêt
needs-a-key = Clé requise
paste-the-key = Collez la clé
key-for = Clé pour { $name }
key-in-variable = Une clé est définie dans
connect = Connecter
connect-named = Connecter { $name }
connecting = Connexion
connected = Connecté
nothing-is-sent = Rien n’est envoyé à un agent avant votre question
connect-and-compare = En connecter { $count } et comparer
start-comparing = Commencer à comparer
connect-by-url = Connexion par URL et clé
connect-by-url-detail = Plenum détermine le type d’agent
server-address = Adresse du serveur
connect-to-address = Se connecter à cette adresse
show-key = Afficher la clé
hide-key = Masquer la clé
use-a-provider = Utiliser un fournisseur cloud
use-a-provider-detail = Choisissez-en un et collez sa clé
more-providers = Plus…

## Connections

connections = Connexions
add-connection = Ajouter une connexion
edit-connection = Modifier la connexion
connect-first = Rien n’est encore connecté. Connectez d’abord un serveur de modèles ou un fournisseur cloud.
find-agents-here = Trouver des agents sur cet ordinateur
    .on-gateway = Trouver des agents sur la passerelle
address = Adresse
address-hint = https://agents.example.com
requests-go-to = Les requêtes vont à { $url }
name-hint = Repris du serveur
kind = Type
kind-detect = Le détecter
kind-openai = Compatible OpenAI
kind-openai-responses = OpenAI Responses
kind-ollama = API Ollama
kind-anthropic = API Anthropic
kind-gemini = API Gemini
kind-hercules = Agent Hercules
kind-a2a = Agent A2A
key = Clé
key-pasted = La coller
key-variable = La lire dans une variable
key-none = Sans clé
key-optional = Clé, si nécessaire
secret-kept-hint = Enregistré. Saisissez pour remplacer
variable-name = Nom de la variable
key-in-keyring = Clé dans le trousseau du système
key-in-file = Aucun trousseau n’a répondu, la clé est donc dans un fichier que vous seul pouvez lire : { $path }
secrets-in-file = Aucun trousseau n’a répondu, les secrets de cette connexion sont donc dans un fichier que vous seul pouvez lire : { $path }
key-from-variable = Clé lue dans { $variable }
network-options = Proxy, certificats, en-têtes et limites
requests-at-once = Requêtes simultanées
requests-at-once-hint = Sans limite. Mettez 1 si le serveur ne charge qu’un modèle
proxy = Proxy
proxy-system = Celui du système
proxy-direct = Direct
proxy-custom = Celui-ci
proxy-address = Adresse du proxy
ca-file = Fichier d’autorité
ca-file-hint = Chemin d’un fichier PEM, en plus de ceux du système
pinned-certificate = Certificat épinglé
pinned-certificate-hint = Empreinte SHA-256
pin-certificate = Faire confiance à ce certificat
extra-headers = En-têtes supplémentaires
add-header = Ajouter un en-tête
header-name = Nom de l’en-tête
header-value = Valeur de l’en-tête
test = Tester
test-passed = { $name } ({ $kind }) répond, avec { $count } { $count ->
    [one] modèle
   *[other] modèles
    }
connection-saved = Connexion { $name } enregistrée
check-now = Vérifier maintenant
check-passed = { $name } est en ligne, avec { $count } { $count ->
    [one] modèle
   *[other] modèles
    }
health-checking = Vérification
health-online = En ligne, { $milliseconds } ms
remove-connection-detail = Sa clé est aussi supprimée. Ses réponses restent dans l’historique.
search-models = Chercher un modèle
offer-for-chat = Proposer { $name } pour discuter
not-a-chat-model = Pas un modèle de discussion

## Compare

untitled = Sans titre
line-up = Sélection
rest-of-line-up = Les autres agents
add-agent = Ajouter un agent…
saved-line-ups = Sélections enregistrées
save-line-up-title = Enregistrer cette sélection
remove-line-up-detail = Les comparaisons qui l’ont utilisée ne changent pas
who-should-answer = Qui doit répondre ?
pick-agents-detail = Choisissez de deux à douze agents. Chacun a sa colonne.
pick-agents = Choisir des agents…
question = Question
question-hint = Posez une question…
follow-up-hint = Posez une autre question…
enter-sends = Entrée envoie, Maj+Entrée va à la ligne
send = Envoyer
send-to = Envoyer à { $count }
stop-all = Tout arrêter
needs-two-agents = Ajoutez au moins deux agents
needs-best = Marquez d’abord la meilleure réponse
follow-up-sees = La suite voit
sees-own = Son fil
sees-winner = La meilleure
sees-all = Toutes
asked-at = Vous · { $time }
asked-with-winner = Vous · { $time } · Avec la meilleure réponse
asked-with-all = Vous · { $time } · Avec toutes les réponses
question-of = Question { $number } sur { $count }
copy-question = Copier la question
show-all = Tout afficher
show-less = Réduire
answer = Réponse
answer-appears-here = Sa réponse s’affichera ici
not-asked = Cette question ne lui a pas été posée
ask-too = Lui demander aussi
best = Meilleure
stop = Arrêter
retry = Réessayer
maximise = Agrandir
restore = Afficher toutes les colonnes
try-of = Essai { $number } sur { $count }
copy-code = Copier le code
answer-copied = Réponse copiée
writing = Écrit
reasoning = Raisonne…
reasoning-done = Raisonnement
reasoned-for = A raisonné { $time }
status-stopped = Arrêtée
status-interrupted = Interrompue
status-failed = Échec
first-token = 1er jeton
first-token-short = 1er
tokens-per-second = jetons/s
tokens-per-second-short = j/s
tokens = { $count ->
    [one] jeton
   *[other] jetons
    }
tokens-short = jet.
not-counted = non compté par le serveur
figures-detail = Attente et chargement : { $waited }
    Puis premier jeton : { $first }
    En tout : { $total }
    Jetons en entrée : { $input }
    Jetons en sortie : { $output }
cost-free = Gratuit
cost-unknown = Coût inconnu
cost-unknown-detail = Ce modèle n’a pas de prix dans les paramètres, ou son serveur n’a pas compté les jetons

## An agent's settings

system-prompt = Invite système
system-prompt-hint = Instructions pour cet agent seulement
temperature = Température
top-p = Top-p
max-tokens = Réponse maximale, en jetons
context-tokens = Fenêtre de contexte
sized-to-prompt = Selon l’invite
model-default = Par défaut
reasoning-effort = Effort de raisonnement
effort-off = Aucun
effort-low = Faible
effort-medium = Moyen
effort-high = Élevé
settings-apply-next = S’applique dès la prochaine question ou le prochain essai
save-for-all = Enregistrer pour toutes
not-in-range = { $name } : il faut un nombre de 0 à { $most }
not-a-count = { $name } : il faut un entier, 1 ou plus

## Settings

appearance = Apparence
theme = Thème
theme-dark = Sombre
theme-light = Clair
follow-the-system = Suivre le système
language = Langue
zoom = Zoom
layout = Onglets et barre latérale
translations-note = Les traductions sont faites par un modèle
scanning = Analyse
scanning-detail = Au démarrage et sur demande, Plenum examine ces ports de l’ordinateur, OLLAMA_HOST et les ports des serveurs de modèles lancés. Il n’envoie ni clé ni invite.
    .on-gateway = La passerelle examine ces ports de son ordinateur, son OLLAMA_HOST et les ports des serveurs de modèles lancés. Elle n’envoie ni clé ni invite.
ports = Ports
restore-ports = Rétablir la liste habituelle
prices = Prix
prices-detail = Dollars par million de jetons. Les prix fournis peuvent être périmés. Écrivez connexion/modèle pour un prix propre à une connexion.
model = Modèle
price-model = Modèle à chercher ou à tarifer
price-input = Entrée
price-output = Sortie
set-price = Fixer le prix
reset-price = Annuler la modification
shortcuts = Raccourcis clavier
shortcut-send = Envoyer la question
shortcut-new-line = Aller à la ligne
shortcut-move = Passer au contrôle suivant
group-configure = Configurer
export-ellipsis = Exporter…
scores-of-judge = Juge { $name }
action-close-other-tabs = Fermer les autres onglets
more-panels = Autres panneaux
answers-waiting = { $count } en attente de votre réponse
action-switch-area = Passer de la barre latérale au panneau
