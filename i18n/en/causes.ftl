## Addresses, keys and options

cause-bad-address = “{ $text }” is not a web address. Write it like localhost:11434 or https://api.example.com/v1
cause-secret-in-address = The address holds a key or a password. Take it out, and give it as the key or as a header.
cause-bad-ports = “{ $text }” is not a port or a range of ports. Write them like 8421-8521,5000
cause-bad-proxy = The proxy address is not valid. Write it like http://proxy.example.com:3128 or socks5://localhost:1080
cause-bad-ca-file = Cannot use the CA file { $path }: { $detail }
cause-bad-fingerprint = The pinned fingerprint is not a SHA-256 one, which has 64 hexadecimal digits
cause-bad-header = The header “{ $name }” cannot be sent. Check its name and its value.
cause-key-empty = The key is empty
cause-key-masked = The key is masked with dots or stars. Copy the whole key from the provider.
cause-key-malformed = This is not a key: it holds spaces or unusual characters, or is too long. Copy the key alone.
cause-bad-variable-name = That is not the name of a variable. Give a name such as OPENAI_API_KEY, not the key itself.
cause-variable-not-set = The variable { $variable }, which should hold the key, is not set. Set it and start Plenum again.
cause-secret-for-other-origin = The saved key and headers go only to { $url }. Enter them again for the new address.
cause-secret-missing = No key or header value is saved for “{ $name }”. Edit the connection and enter it again.
cause-keyring-unavailable = The keyring is locked or does not answer ({ $detail }). Unlock it and try again.
cause-secret-left-behind = The connection is removed, but its key could not be deleted ({ $detail }). Delete it by hand.

## Servers

cause-key-refused = { $url } refused the key. Check that the key is whole and still valid.
cause-key-needed = { $url } needs a key
cause-forbidden = { $url } denied access: { $message }. Check the key and what it may use.
cause-refused = Nothing is listening at { $url }. Start the server, or correct the address.
cause-unknown-host = The host of { $url } was not found. Check the address and your network.
cause-unreachable = Cannot reach { $url }: { $detail }. Check the address and your network.
cause-proxy-failed = Cannot reach { $url } through the proxy { $proxy }: { $detail }. Check the proxy, or connect directly.
cause-timed-out = { $url } did not reply within { $seconds } s. Check that the server is working.
cause-untrusted-certificate = The certificate of { $url } is not trusted. Trust it only if you know its SHA-256 fingerprint: { $fingerprint }
cause-certificate-changed = The certificate of { $url } is not the pinned one. Trust the new one only if you expected the change: { $fingerprint }
cause-redirected = { $url } redirects to { $target }, which was not followed. If you trust that address, connect to it.
cause-not-recognised = { $url } replies, but not as a model server that Plenum knows. Check the address and the kind.
cause-busy = { $url } is busy, and asks to try again in { $seconds } s: { $message }
cause-server-error = { $url } replied with an error (HTTP { $status }): { $message }
cause-too-large = { $url } sent more than the limit of { $limit_mb } MB
cause-unreadable = The answer from { $url } could not be read. Check the kind of the connection.

## Answers

cause-empty-answer = The model gave an empty answer. Try again, or raise the length limit.
cause-stream-cut = The answer ended early
cause-stream-stalled = The answer was given up after waiting { $seconds } s for its end
cause-answer-too-large = The answer was cut off, as it grew past { $limit_megabytes } MB or { $limit_parts } parts
cause-ended = Plenum ended before this was finished
cause-length-limit = The answer reached its length limit
cause-filtered = The provider's content filter ended the answer
cause-setting-dropped = { $setting } was left out, since this model does not take it here
cause-setting-adapted = { $setting } was sent in the form that this model takes
cause-prompt-cut = The prompt has about { $prompt_tokens } tokens, but the model reads only { $read_tokens }. Shorten it, or raise the context window.
cause-queued = Waiting its turn
cause-server = Waiting for server
cause-loading = Loading the model
cause-retry = Busy; retry in { $seconds } s

## Commands

cause-no-such-connection = There is no connection named “{ $name }”. Add it, or correct the name.
cause-model-needed = “{ $name }” lists { $count } chat models. Say which one to ask, as { $name }/MODEL.
cause-bad-name = A name needs 1 to { $limit } characters and no control characters. A connection's may not hold “/”.
cause-name-taken = The name “{ $name }” is taken or reserved. Choose another.
cause-empty-prompt = The prompt is empty. Write something to ask.
cause-text-too-large = The text is larger than { $limit_megabytes } MB. Shorten it.
cause-column-count = A comparison takes { $minimum } to { $maximum } agents
cause-still-running = An answer is still running. Wait for it, or stop it.
cause-no-best-answer = No answer to the last question is marked best. Mark one first.
cause-not-found = Nothing has the id { $id }. It may have been deleted.
cause-bad-price = A price must be a number of dollars, zero or more
cause-bad-request = The request is not valid: { $detail }
cause-not-allowed = This client's role does not allow that
cause-too-busy = Plenum is already doing { $limit } such things at once. Try again when some have finished.
cause-call-cycle = { $agent } would end up calling itself
cause-call-too-deep = Agents may call agents only { $limit } deep

## Storage

cause-newer-data = { $path } was written by a newer Plenum (format { $found }; this one reads up to { $supported }). It was left untouched. Update Plenum.
cause-damaged-data = { $path } is damaged ({ $detail }). It was left untouched. Put a backup in its place, or move it away to start afresh.
cause-folder-unusable = The data folder { $path } cannot be used ({ $detail }). Make it writable, or name another in PLENUM_HOME.
cause-read-only-data = The data folder { $path } can only be read ({ $detail }). Check the disk's free space and the folder's permissions.
cause-storage-failed = { $path } could not be read or written ({ $detail }). Check the disk's free space and the file's permissions.

## Built-in models

cause-model-not-downloaded = The model { $name } is not downloaded. Download it first.
cause-model-unknown = No model “{ $name }” was found. Name an offered model, OWNER/REPO on the hub, a folder or a GGUF file.
cause-model-denied = The hub denied access to { $name }. Check the name. A gated or private model needs a token in HF_TOKEN.
cause-model-busy = The model { $name } is being downloaded. Cancel that, or wait for it.
cause-model-unsupported = Plenum cannot run { $name }: { $detail }. Choose a Llama or Qwen chat model, as safetensors or one GGUF file.
cause-model-unreadable = The model { $name } cannot be read ({ $detail }). Check its files, or remove it and fetch it again.
cause-model-checksum-wrong = { $file } arrived damaged: it does not match its checksum. It was deleted, so try again.
cause-model-too-large = { $name } needs { $needed_mb } MB of memory, but there are { $available_mb } MB. Choose a smaller model, or free some.
cause-model-disk-full = The disk that holds { $path } is too full: the model needs { $needed_mb } MB there. Free some space.
cause-model-folder-unusable = The model folder { $path } cannot be used ({ $detail }). Check its permissions.
cause-model-context-full = The conversation has about { $prompt_tokens } tokens, but the model reads only { $context_tokens }. Shorten it, or start a new one.
cause-model-failed = The model { $name } could not answer: { $detail }
cause-not-comparison = That is a chat, not a comparison. Go on with it as a chat, or compare from one of its answers.
cause-not-chat = That is a comparison, not a chat. Go on with it as a comparison.
cause-host-refused = This Plenum gateway does not answer to the name { $host }. Start it with --allow-host { $host }, or use its IP address.
