## Formats

language-english = English
language-russian = Русский
language-french = Français
language-chinese = 简体中文
decimal-separator = .
date-pattern = %Y-%m-%d
seconds = { $value } s
dollars = ${ $value }
percent = { $value }%
today = Today
yesterday = Yesterday
control-of = { $control }: { $name }
key-enter = Enter
key-shift-enter = Shift+Enter
key-escape = Esc
key-tab = Tab

## Common words

cancel = Cancel
save = Save
clear = Clear
copy = Copy
copied = Copied
edit = Edit…
remove = Remove
remove-ellipsis = Remove…
remove-named = Remove { $name }
remove-title = Remove “{ $name }”?
close-named = Close { $name }
name = Name
nothing-matches = Nothing matches
agents = Agents
history = History
compare = Compare
welcome = Welcome
settings = Settings
agent-count = { $count } { $count ->
    [one] agent
   *[other] agents
    }
model-count = { $count } { $count ->
    [one] model
   *[other] models
    }

## Actions

group-commands = Commands
group-go-to = Go to
group-view = View
action-new-comparison = New comparison
action-add-to-line-up = Add an agent to the line-up…
action-save-line-up = Save this line-up…
action-stop-all = Stop all answers
action-previous-question = Previous question
action-next-question = Next question
action-add-connection = New connection…
action-scan = Scan this computer
    .on-gateway = Scan the gateway's computer
action-palette = Command palette
action-quit = Quit
action-search-history = Search history
action-find-agents = Find agents
action-toggle-sidebar = Show or hide the sidebar
action-next-tab = Next tab
action-previous-tab = Previous tab
action-split-right = Split right
action-split-down = Split down
action-float-tab = Float tab
action-dock-tab = Dock tab
action-close-tab = Close tab
action-reset-layout = Reset layout
action-dark-theme = Dark theme
action-light-theme = Light theme
action-system-theme = System theme
action-zoom-in = Zoom in
action-zoom-out = Zoom out
action-zoom-reset = Actual size
obstacle-needs-comparison = Only inside a comparison
obstacle-nothing-asked = Nothing asked yet
obstacle-no-other-question = There is none
obstacle-needs-two-tabs = Needs two tabs
obstacle-no-room = No room for another pane
obstacle-needs-docked-tab = Only for a docked tab
obstacle-needs-floating-tab = Only for a floating tab

## Palette

search-commands = Search commands and history
search-agents = Search agents
palette-move = Move
palette-run = Run
palette-add = Add
palette-agents-hint = Type @ for agents
palette-unlisted-hint = Or type connection/model
not-listed = Not listed by its server

## Shell

main-menu = Main menu
resize-pane = Resize the pane
tab-menu = Tab menu
no-tab-open = No tab is open
no-agents = No agents yet
connect-an-agent = Connect an agent…
agents-online = { $count } online
offline = offline
local-engine = Local engine
no-agents-online = No agents online
agents-online-of = { $online } of { $all } { $all ->
    [one] agent
   *[other] agents
    } online
nothing-running = Nothing running
answers-streaming = { $count } { $count ->
    [one] answer
   *[other] answers
    } streaming
spent-today = { $amount } today
not-saved = Not saved
notifications = Notifications
no-notifications = Nothing yet
store-unusable = Plenum cannot open its data
unexpected-reply = The engine sent a reply that this studio does not understand

## Welcome

welcome-title = Welcome to Plenum
welcome-lead = Ask several agents the same question, read their answers side by side and keep the best
step-connect = Connect agents
step-ask = Ask one question
step-pick = Pick the best answer
looking-for-agents = Looking on this computer
    .on-gateway = Looking on the gateway
found-count = Found { $count } on this computer
    .on-gateway = Found { $count } on the gateway
found-nothing = Found nothing on this computer
    .on-gateway = Found nothing on the gateway
found-nothing-detail = Start Ollama, LM Studio, llama.cpp or another model server and scan again, or connect to one below.
scanned-in = Scanned in { $time }
scanning-now = Scanning
scan-again = Scan again
ready = Ready
needs-a-key = Needs a key
paste-the-key = Paste the key
key-for = Key for { $name }
key-in-variable = A key is set in
connect = Connect
connect-named = Connect { $name }
connecting = Connecting
connected = Connected
nothing-is-sent = Nothing is sent to an agent until you ask it something
connect-and-compare = Connect { $count } and start comparing
start-comparing = Start comparing
connect-by-url = Connect by URL and key
connect-by-url-detail = Plenum works out what kind of agent it is
server-address = Server address
connect-to-address = Connect to this address
show-key = Show the key
hide-key = Hide the key
use-a-provider = Use a cloud provider
use-a-provider-detail = Pick one and paste its key
more-providers = More…

## Connections

connections = Connections
add-connection = Add a connection
edit-connection = Edit connection
connect-first = Nothing is connected yet. Connect a model server or a cloud provider first.
find-agents-here = Find agents on this computer
    .on-gateway = Find agents on the gateway
address = Address
address-hint = https://agents.example.com
requests-go-to = Requests go to { $url }
name-hint = Taken from the server
kind = Kind
kind-detect = Detect it
kind-openai = OpenAI-compatible
kind-openai-responses = OpenAI Responses
kind-ollama = Ollama API
kind-anthropic = Anthropic API
kind-gemini = Gemini API
kind-hercules = Hercules agent
kind-a2a = A2A agent
key = Key
key-pasted = Paste it
key-variable = Read it from a variable
key-none = No key
key-optional = Key, if it needs one
secret-kept-hint = Saved. Type to replace it
variable-name = Name of the variable
key-in-keyring = Key in the system keyring
key-in-file = No keyring answered, so the key is in a file that only you can read: { $path }
secrets-in-file = No keyring answered, so this connection's secrets are in a file that only you can read: { $path }
key-from-variable = Key from { $variable }
network-options = Proxy, certificates, headers and limits
requests-at-once = Requests at once
requests-at-once-hint = No limit. Set 1 if the server fits one model at a time
proxy = Proxy
proxy-system = The system's
proxy-direct = Direct
proxy-custom = This one
proxy-address = Proxy address
ca-file = CA file
ca-file-hint = Path of a PEM file to trust beside the system's
pinned-certificate = Pinned certificate
pinned-certificate-hint = SHA-256 fingerprint
pin-certificate = Trust this certificate
extra-headers = Extra headers
add-header = Add a header
header-name = Header name
header-value = Header value
test = Test
test-passed = Reached { $name } ({ $kind }), with { $count } { $count ->
    [one] model
   *[other] models
    }
connection-saved = Saved the connection { $name }
check-now = Check now
check-passed = { $name } is online, with { $count } { $count ->
    [one] model
   *[other] models
    }
health-checking = Checking
health-online = Online, { $milliseconds } ms
remove-connection-detail = Its key is deleted too. Its answers stay in the history.
search-models = Search models
offer-for-chat = Offer { $name } for chat
not-a-chat-model = Not a chat model

## Compare

untitled = Untitled
line-up = Line-up
rest-of-line-up = The rest of the line-up
add-agent = Add agent…
saved-line-ups = Saved line-ups
save-line-up-title = Save this line-up
remove-line-up-detail = Comparisons that used it stay as they are
who-should-answer = Who should answer?
pick-agents-detail = Pick two to twelve agents. Each gets a column of its own.
pick-agents = Pick agents…
question = Question
question-hint = Ask one question…
follow-up-hint = Ask a follow-up…
enter-sends = Enter sends, Shift+Enter starts a new line
send = Send
send-to = Send to { $count }
stop-all = Stop all
needs-two-agents = Add at least two agents
needs-best = Mark the best answer first
follow-up-sees = Follow-up sees
sees-own = Own thread
sees-winner = Winner
sees-all = All
asked-at = You · { $time }
asked-with-winner = You · { $time } · Saw the winner
asked-with-all = You · { $time } · Saw all answers
question-of = Question { $number } of { $count }
copy-question = Copy the question
show-all = Show all
show-less = Show less
answer = Answer
answer-appears-here = Its answer will appear here
not-asked = It has not been asked this question
ask-too = Ask it too
best = Best
stop = Stop
retry = Retry
maximise = Maximise
restore = Show all columns
try-of = Try { $number } of { $count }
copy-code = Copy code
answer-copied = Copied the answer
writing = Writing
reasoning = Reasoning…
reasoning-done = Reasoning
reasoned-for = Reasoned for { $time }
status-stopped = Stopped
status-interrupted = Interrupted
status-failed = Failed
first-token = first token
first-token-short = first
tokens-per-second = tokens/s
tokens-per-second-short = t/s
tokens = { $count ->
    [one] token
   *[other] tokens
    }
tokens-short = tok.
not-counted = not counted by the server
figures-detail = Waiting and loading: { $waited }
    First token after that: { $first }
    In all: { $total }
    Input tokens: { $input }
    Output tokens: { $output }
cost-free = Free
cost-unknown = Cost unknown
cost-unknown-detail = This model has no price in Settings, or its server counted no tokens

## An agent's settings

system-prompt = System prompt
system-prompt-hint = Instructions for this agent only
temperature = Temperature
top-p = Top-p
max-tokens = Longest answer, in tokens
context-tokens = Context window
sized-to-prompt = Sized to the prompt
model-default = Default
reasoning-effort = Reasoning effort
effort-off = Off
effort-low = Low
effort-medium = Medium
effort-high = High
settings-apply-next = These apply from the next question or retry
save-for-all = Save for all columns
not-in-range = { $name } must be a number from 0 to { $most }
not-a-count = { $name } must be a whole number, 1 or more

## Settings

appearance = Appearance
theme = Theme
theme-dark = Dark
theme-light = Light
follow-the-system = Follow the system
language = Language
zoom = Zoom
layout = Tabs and sidebar
translations-note = The translations are model-made
scanning = Scanning
scanning-detail = At start and when you ask, Plenum looks at these ports on this computer, at OLLAMA_HOST, and at the ports of running model servers. It sends no key and no prompt.
    .on-gateway = The gateway looks at these ports on its own computer, at its OLLAMA_HOST, and at the ports of running model servers. It sends no key and no prompt.
ports = Ports
restore-ports = Restore the usual list
prices = Prices
prices-detail = Dollars for a million tokens. The bundled list prices can be out of date. Write connection/model to price a model on one connection only.
model = Model
price-model = Model to find or to price
price-input = Input
price-output = Output
set-price = Set price
reset-price = Undo the edit
shortcuts = Keyboard shortcuts
shortcut-send = Send the question
shortcut-new-line = Start a new line
shortcut-move = Move to the next control
group-configure = Set up
export-ellipsis = Export…
scores-of-judge = Judge { $name }
action-close-other-tabs = Close other tabs
more-panels = More panels
answers-waiting = { $count } waiting for you
action-switch-area = Go between the sidebar and the panel
