## The verdict card

verdict = Verdict
verdict-none = Pick the best answer, or have it decided
verdict-deciding = Deciding
verdict-unfinished = Not finished
verdict-stop = Stop deciding
verdict-fold = Hide the verdict’s details
verdict-unfold = Show the verdict’s details
verdict-share = { $count } of { $all } answers considered
finding-winner = { $name } wins
finding-only-one = No winner: only { $name } answered in full
finding-too-close = Too close to call
finding-abstained = No verdict
orders-agreed = Both orders agreed
orders-disagreed = The orders disagreed
left-out-unfinished = Left out: { $name } had not finished
left-out-failed = Left out: { $name } failed
left-out-cut = Left out: { $name } was cut short
left-out-empty = Left out: { $name } gave no text
scores-out-of = Out of 10
vote = Vote
vote-count = { $count } of { $all }
topics-agree = Where the answers agree
topics-disagree = Where the answers disagree
topics-wanted = List where the answers agree and disagree
topics-missing = No list of agreements. { $cause }
topic-not-covered = Not covered

## Judging and merging

judge-ellipsis = Judge…
judge-title = Judge the answers
judge-verb = Start judging
judge-detail = Judges see no names, and see each pair in both orders. Unfinished answers are left out.
judge-panel = Judges
judge-add = Add a judge
judge-rubric = Rubric
judge-result = Judge { $name }: { $result }
judge-abstained = abstained
judge-stood-aside = stood aside, as every pair held its own answer
judge-flipped = It changed its mind with the order in { $count } of { $all } pairs, which count as ties
judge-judged-own = It judged its own answer, for want of another judge
merge-ellipsis = Merge…
merge-title = Merge the answers
merge-verb = Start merging
merge-detail = After judging or a vote, the leading answers are merged, and else all. Unfinished answers are left out.
merge-go-on = Go on from the merge
merged = Merged
merger = Merged by
merger-none = Nobody
forecast-calls = { $count } { $count ->
    [one] call
   *[other] calls
    } · { $cost }
forecast-about = About { $cost }
forecast-at-least = { $cost } or more

## Differences

diff-ellipsis = Diff…
diff-title = Differences, word by word
diff-from = First answer
diff-to = Second answer
diff-same = The answers are the same
diff-cut = The rest is too long to show here. “plenum run diff” prints all of it.
repeat-agent = Ask only { $name }, { $count } times

## Blind

blind = Blind
blind-answer = Answer { $number }
blind-line-up = { $count } agents, hidden until you pick
blind-until-pick = Pick the best answer to see who wrote which
blind-not-whole = This answer is not whole. The cause shows once you have picked.
blind-warning = Not every agent can take all of this. Pick an answer to see why.
blind-journal = The steps would show who wrote which answer. Switch Blind off in the comparison to see them.

## Councils

council = Council
council-edit = Edit council…
council-save-as = Save as a council…
council-detail = A council is an agent. It asks { $members }, and decides between their answers.
council-votes = Count equal answers first
council-remove-detail = Its answers stay in the history

## Causes

cause-no-method = There is no way to decide. Name a judge, ask for a vote or name an agent to merge.
cause-too-many-judges = A panel takes at most { $limit } judges
cause-too-many-calls = That would take more than { $limit } calls. Use fewer agents, judges or councils within councils.
cause-nothing-to-decide = No answer is whole, so there is nothing to decide between. Ask again.
cause-reply-unreadable = Its reply held no verdict that could be read. Try again, or use a stronger model.
cause-answers-do-not-fit = The answers take about { $tokens } tokens, but { $agent } has room for { $room }. Use a larger model.
cause-no-such-council = There is no council named “{ $name }”
cause-member-left-out = The council decided without { $agent }, which gave no whole answer
cause-council-undecided = The council found no winner. This is the answer of { $agent }, the first of its leaders.

## Actions

action-new-blind-comparison = New blind comparison
action-judge = Judge this comparison…
action-vote = Vote: count equal answers
action-merge = Merge the answers…
action-diff = Diff two answers…
obstacle-needs-two-answers = Needs two finished answers
judge-default-rubric = Correctness comes first, then how fully the question is answered, then clarity.
