## Activity

activity = Activity
activity-runs = Runs
activity-usage = Usage
activity-run = Run
activity-run-list = List of runs
activity-state = State
activity-tokens = Tokens
activity-cost = Cost
activity-started = Started
activity-journal = Journal
activity-no-runs = Nothing has run yet
activity-no-runs-detail = Every question appears here as it runs, with the requests sent and what they cost.
activity-unreadable = This could not be read
status-done = Done
count-thousands = { $value }k
count-millions = { $value }M
limit-spent-of = { $amount } of { $limit } today
limit-used-up = Limit reached: { $amount } of { $limit }
limit-detail = At the daily limit, models with a price stop until midnight
limit-field = Daily limit in dollars
limit-none = No limit
limit-set = Set limit
limit-warning = { $percent }% of the daily limit of { $limit } is spent
limit-warning-reached = The daily limit of { $limit } is reached. Models with a price are stopped until midnight, or until you raise it in Activity.
journal-steps = Steps of the run
journal-back = Back to all runs
journal-open-conversation = Open conversation
journal-asked = Asked
journal-sent = Request sent
journal-rejected = Request failed
journal-overflowed = Further tries are not recorded
journal-began = First token
journal-rest-elsewhere = The rest is in the conversation.
journal-request-size = { $bytes } { $bytes ->
    [one] byte
   *[other] bytes
    }, secrets masked
journal-abridged = Long parts and file data are left out here, at each […]
journal-tokens = Tokens: { $input } in, { $output } out
usage-period = Period
usage-last-days = Last { $count } days
usage-tokens-detail = In and out, by day
usage-cost-detail = Of models with a price, by day
usage-mean-detail = Mean time; lower is better
usage-whole-answer = Whole answer
usage-answers = Answers
usage-others = Other agents
usage-none = Nothing was asked in this period
usage-none-detail = Tokens, cost and speed appear here by agent and day.

## The spending limit

cause-limit-reached = The daily spending limit of ${ $limit_dollars } is reached. Raise it in Activity, ask a free model, or wait until midnight.
cause-prompt-over-limit = This prompt alone would take today past the spending limit of ${ $limit_dollars }, so it was not sent. Shorten it, or raise the limit in Activity.
cause-bad-limit = A limit must be a number of dollars, zero or more. Leave it empty for none.

## Names for screen readers

journal-step = The step in full
usage-plots = Plots and totals
steps-open-workflow = Open the workflow
steps-whole-run = The whole run
calls = Gateway
calls-list = Calls through the gateway
calls-call = The chosen call
calls-none = No calls yet
calls-none-detail = What comes in through the gateway with a key appears here. Host one and make keys in Settings.
calls-only-starts = Only the start of a long question or answer is kept
