## Addresses, keys and options

cause-bad-address = « { $text } » n’est pas une adresse web. Écrivez par exemple localhost:11434 ou https://api.example.com/v1
cause-secret-in-address = L’adresse contient une clé ou un mot de passe. Retirez-le et donnez-le comme clé ou en-tête.
cause-bad-ports = « { $text } » n’est ni un port ni une plage de ports. Écrivez par exemple 8421-8521,5000
cause-bad-proxy = L’adresse du proxy est invalide. Écrivez par exemple http://proxy.example.com:3128 ou socks5://localhost:1080
cause-bad-ca-file = Impossible d’utiliser le fichier d’autorité { $path } : { $detail }
cause-bad-fingerprint = L’empreinte épinglée n’est pas une empreinte SHA-256, qui a 64 chiffres hexadécimaux
cause-bad-header = L’en-tête « { $name } » ne peut pas être envoyé. Vérifiez son nom et sa valeur.
cause-key-empty = La clé est vide
cause-key-masked = La clé est masquée par des points ou des étoiles. Copiez la clé entière chez le fournisseur.
cause-key-malformed = Ce n’est pas une clé : il y a des espaces ou des caractères inhabituels, ou elle est trop longue. Copiez la clé seule.
cause-bad-variable-name = Ce n’est pas un nom de variable. Donnez un nom tel que OPENAI_API_KEY, pas la clé elle-même.
cause-variable-not-set = La variable { $variable }, qui doit contenir la clé, n’est pas définie. Définissez-la et relancez Plenum.
cause-secret-for-other-origin = La clé et les en-têtes enregistrés ne vont qu’à { $url }. Saisissez-les à nouveau pour la nouvelle adresse.
cause-secret-missing = Aucune clé ni valeur d’en-tête n’est enregistrée pour « { $name } ». Modifiez la connexion et saisissez-la à nouveau.
cause-keyring-unavailable = Le trousseau est verrouillé ou ne répond pas ({ $detail }). Déverrouillez-le et réessayez.
cause-secret-left-behind = La connexion est retirée, mais sa clé n’a pas pu être supprimée ({ $detail }). Supprimez-la à la main.

## Servers

cause-key-refused = { $url } a refusé la clé. Vérifiez qu’elle est entière et toujours valide.
cause-key-needed = { $url } demande une clé
cause-forbidden = { $url } a refusé l’accès : { $message }. Vérifiez la clé et ses droits.
cause-refused = Rien n’écoute à { $url }. Lancez le serveur ou corrigez l’adresse.
cause-unknown-host = L’hôte de { $url } est introuvable. Vérifiez l’adresse et votre réseau.
cause-unreachable = Impossible de joindre { $url } : { $detail }. Vérifiez l’adresse et votre réseau.
cause-proxy-failed = Impossible de joindre { $url } par le proxy { $proxy } : { $detail }. Vérifiez le proxy ou connectez-vous directement.
cause-timed-out = { $url } n’a pas répondu en { $seconds } s. Vérifiez que le serveur fonctionne.
cause-untrusted-certificate = Le certificat de { $url } n’est pas approuvé. Ne l’acceptez que si vous connaissez son empreinte SHA-256 : { $fingerprint }
cause-certificate-changed = Le certificat de { $url } n’est pas celui qui est épinglé. N’acceptez le nouveau que si vous attendiez ce changement : { $fingerprint }
cause-redirected = { $url } redirige vers { $target }, ce qui n’a pas été suivi. Si cette adresse est sûre, connectez-vous-y.
cause-not-recognised = { $url } répond, mais pas comme un serveur de modèles connu de Plenum. Vérifiez l’adresse et le type.
cause-busy = { $url } est occupé et demande de réessayer dans { $seconds } s : { $message }
cause-server-error = { $url } a répondu par une erreur (HTTP { $status }) : { $message }
cause-too-large = { $url } a envoyé plus que la limite de { $limit_mb } Mo
cause-unreadable = La réponse de { $url } est illisible. Vérifiez le type de la connexion.

## Answers

cause-empty-answer = Le modèle a donné une réponse vide. Réessayez ou relevez la limite de longueur.
cause-stream-cut = La réponse s’est arrêtée trop tôt
cause-stream-stalled = La réponse a été abandonnée après { $seconds } s d’attente
cause-answer-too-large = La réponse a été coupée, car elle dépassait { $limit_megabytes } Mo ou { $limit_parts } parties
cause-ended = Plenum s’est arrêté avant la fin
cause-length-limit = La réponse a atteint sa limite de longueur
cause-filtered = Le filtre de contenu du fournisseur a mis fin à la réponse
cause-setting-dropped = { $setting } a été omis, car ce modèle ne l’accepte pas ici
cause-setting-adapted = { $setting } a été envoyé sous la forme qu’accepte ce modèle
cause-prompt-cut = L’invite compte environ { $prompt_tokens } jetons, mais le modèle n’en lit que { $read_tokens }. Raccourcissez-la ou agrandissez la fenêtre de contexte.
cause-queued = Attend son tour
cause-server = Attend le serveur
cause-loading = Charge le modèle
cause-retry = Occupé ; essai dans { $seconds } s

## Commands

cause-no-such-connection = Aucune connexion ne s’appelle « { $name } ». Ajoutez-la ou corrigez le nom.
cause-model-needed = « { $name } » liste { $count } modèles de discussion. Précisez lequel, sous la forme { $name }/MODÈLE.
cause-bad-name = Un nom a de 1 à { $limit } caractères, sans caractère de contrôle. Celui d’une connexion ne peut pas contenir « / ».
cause-name-taken = Le nom « { $name } » est pris ou réservé. Choisissez-en un autre.
cause-empty-prompt = L’invite est vide. Écrivez une question.
cause-text-too-large = Le texte dépasse { $limit_megabytes } Mo. Raccourcissez-le.
cause-column-count = Une comparaison prend de { $minimum } à { $maximum } agents
cause-still-running = Une réponse est encore en cours. Attendez-la ou arrêtez-la.
cause-no-best-answer = Aucune réponse à la dernière question n’est marquée comme la meilleure. Marquez-en une d’abord.
cause-not-found = Rien n’a l’identifiant { $id }. Cela a peut-être été supprimé.
cause-bad-price = Un prix est un nombre de dollars, zéro ou plus
cause-bad-request = La requête est invalide : { $detail }
cause-not-allowed = Le rôle de ce client ne le permet pas
cause-too-busy = Plenum fait déjà { $limit } tâches de ce genre à la fois. Réessayez quand certaines seront finies.
cause-call-cycle = { $agent } finirait par s’appeler lui-même
cause-call-too-deep = Les agents ne peuvent s’appeler que sur { $limit } niveaux

## Storage

cause-newer-data = { $path } a été écrit par un Plenum plus récent (format { $found } ; celui-ci lit jusqu’au { $supported }). Il n’a pas été touché. Mettez Plenum à jour.
cause-damaged-data = { $path } est endommagé ({ $detail }). Il n’a pas été touché. Remplacez-le par une sauvegarde, ou déplacez-le pour repartir de zéro.
cause-folder-unusable = Le dossier de données { $path } est inutilisable ({ $detail }). Autorisez l’écriture, ou indiquez-en un autre dans PLENUM_HOME.
cause-read-only-data = Le dossier de données { $path } est en lecture seule ({ $detail }). Vérifiez l’espace disque et les droits du dossier.
cause-storage-failed = Impossible de lire ou d’écrire { $path } ({ $detail }). Vérifiez l’espace disque et les droits du fichier.

## Built-in models

cause-model-not-downloaded = Le modèle { $name } n’est pas téléchargé. Téléchargez-le d’abord.
cause-model-unknown = Le modèle « { $name } » est introuvable. Indiquez un modèle proposé, OWNER/REPO sur le hub, un dossier ou un fichier GGUF.
cause-model-denied = Le hub a refusé l’accès à { $name }. Vérifiez le nom. Un modèle restreint ou privé demande un jeton dans HF_TOKEN.
cause-model-busy = Le modèle { $name } est en cours de téléchargement. Annulez-le ou attendez.
cause-model-unsupported = Plenum ne peut pas exécuter { $name } : { $detail }. Choisissez un modèle de discussion Llama ou Qwen, en safetensors ou en un seul fichier GGUF.
cause-model-unreadable = Le modèle { $name } est illisible ({ $detail }). Vérifiez ses fichiers, ou supprimez-le et téléchargez-le à nouveau.
cause-model-checksum-wrong = { $file } est arrivé endommagé : sa somme de contrôle ne correspond pas. Il a été supprimé, réessayez.
cause-model-too-large = { $name } demande { $needed_mb } Mo de mémoire, mais il y a { $available_mb } Mo. Choisissez un modèle plus petit ou libérez de la mémoire.
cause-model-disk-full = Le disque de { $path } est trop plein : le modèle y demande { $needed_mb } Mo. Libérez de l’espace.
cause-model-folder-unusable = Le dossier des modèles { $path } est inutilisable ({ $detail }). Vérifiez ses permissions.
cause-model-context-full = La conversation compte environ { $prompt_tokens } jetons, mais le modèle n’en lit que { $context_tokens }. Raccourcissez-la ou commencez-en une autre.
cause-model-failed = Le modèle { $name } n’a pas pu répondre : { $detail }
cause-not-comparison = Il s’agit d’une discussion, pas d’une comparaison. Poursuivez-la comme telle, ou comparez à partir d’une de ses réponses.
cause-not-chat = Il s’agit d’une comparaison, pas d’une discussion. Poursuivez-la comme telle.
cause-host-refused = Cette passerelle Plenum ne répond pas au nom { $host }. Lancez-la avec --allow-host { $host }, ou utilisez son adresse IP.
