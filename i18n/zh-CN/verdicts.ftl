## The verdict card

verdict = 结论
verdict-none = 选出最佳回答，或交由评判
verdict-deciding = 正在评判
verdict-unfinished = 未完成
verdict-stop = 停止评判
verdict-fold = 隐藏结论详情
verdict-unfold = 显示结论详情
verdict-share = 已考虑 { $all } 个回答中的 { $count } 个
finding-winner = { $name } 胜出
finding-only-one = 没有胜者：只有 { $name } 给出了完整回答
finding-too-close = 难分高下
finding-abstained = 没有结论
orders-agreed = 两种顺序结果一致
orders-disagreed = 不同顺序结果不一致
left-out-unfinished = 未计入：{ $name } 尚未完成
left-out-failed = 未计入：{ $name } 失败
left-out-cut = 未计入：{ $name } 被截断
left-out-empty = 未计入：{ $name } 没有给出文本
scores-out-of = 满分 10
vote = 投票
vote-count = { $count }/{ $all }
topics-agree = 回答的一致之处
topics-disagree = 回答的分歧之处
topics-wanted = 列出回答的异同
topics-missing = 没有异同列表。{ $cause }
topic-not-covered = 未涉及

## Judging and merging

judge-ellipsis = 评判…
judge-title = 评判回答
judge-verb = 开始评判
judge-detail = 评委看不到名称，并按两种顺序查看每一对回答。未完成的回答不计入。
judge-panel = 评委
judge-add = 添加评委
judge-rubric = 评分标准
judge-result = 评委 { $name }：{ $result }
judge-abstained = 弃权
judge-stood-aside = 已回避，因为每一对都包含它自己的回答
judge-flipped = { $all } 对中有 { $count } 对的结果随顺序改变，按平局计
judge-judged-own = 因为没有其他评委，它评判了自己的回答
merge-ellipsis = 合并…
merge-title = 合并回答
merge-verb = 开始合并
merge-detail = 评判或投票之后合并领先的回答，否则合并全部。未完成的回答不计入。
merge-go-on = 从合并结果继续
merged = 合并结果
merger = 合并者
merger-none = 无
forecast-calls = { $count } 次调用 · { $cost }
forecast-about = 约 { $cost }
forecast-at-least = 至少 { $cost }

## Differences

diff-ellipsis = 差异…
diff-title = 逐词差异
diff-from = 第一个回答
diff-to = 第二个回答
diff-same = 两个回答相同
diff-cut = 其余内容过长，无法在此显示。“plenum run diff”可输出全部内容。
repeat-agent = 只询问 { $name }，共 { $count } 次

## Blind

blind = 盲评
blind-answer = 回答 { $number }
blind-line-up = { $count } 个智能体，选择后显示
blind-until-pick = 选出最佳回答后即可看到作者
blind-not-whole = 此回答不完整。选择后将显示原因。
blind-warning = 并非每个智能体都能完整接收这些内容。选择一个回答即可查看原因。
blind-journal = 这些步骤会暴露回答的作者。在比较中关闭“盲评”即可查看。

## Councils

council = 议会
council-edit = 编辑议会…
council-save-as = 另存为议会…
council-detail = 议会是一个智能体。它会询问 { $members }，并在它们的回答中做出取舍。
council-votes = 先统计相同的回答
council-remove-detail = 它的回答会保留在历史记录中

## Causes

cause-no-method = 没有指定取舍方式。请指定评委、发起投票或指定用于合并的智能体。
cause-too-many-judges = 评委最多 { $limit } 个
cause-too-many-calls = 这将需要超过 { $limit } 次调用。请减少智能体、评委或嵌套的议会。
cause-nothing-to-decide = 没有完整的回答可供取舍。请重新提问。
cause-reply-unreadable = 它的回复中没有可读取的结论。请重试，或使用更强的模型。
cause-answers-do-not-fit = 这些回答约有 { $tokens } 个词元，但 { $agent } 只能容纳 { $room } 个。请使用更大的模型。
cause-no-such-council = 没有名为“{ $name }”的议会
cause-member-left-out = { $agent } 没有给出完整回答，议会未将其计入
cause-council-undecided = 议会没有选出胜者。这是领先者中排在首位的 { $agent } 的回答。

## Actions

action-new-blind-comparison = 新建盲测对比
action-judge = 评判此对比…
action-vote = 投票：统计相同的回答
action-merge = 合并回答…
action-diff = 比较两个回答的差异…
obstacle-needs-two-answers = 需要两个已完成的回答
judge-default-rubric = 首先看是否正确，其次看回答是否完整，最后看是否清晰。
