## Activity

activity = 活动
activity-runs = 运行
activity-usage = 用量
activity-run = 运行
activity-run-list = 运行列表
activity-state = 状态
activity-tokens = 词元
activity-cost = 费用
activity-started = 开始时间
activity-journal = 日志
activity-no-runs = 还没有运行记录
activity-no-runs-detail = 每个问题都会显示在这里，包括发送的请求及其费用。
activity-unreadable = 无法读取
status-done = 已完成
count-thousands = { $value }k
count-millions = { $value }M
limit-spent-of = 今日 { $amount } / { $limit }
limit-used-up = 已达上限：{ $amount } / { $limit }
limit-detail = 达到每日上限后，有价格的模型将停用至午夜
limit-field = 每日上限（美元）
limit-none = 无上限
limit-set = 设置上限
limit-warning = 已用去每日上限 { $limit } 的 { $percent }%
limit-warning-reached = 已达到每日上限 { $limit }。有价格的模型将停用至午夜，或直到你在“活动”中提高上限。
journal-steps = 运行步骤
journal-back = 返回所有运行
journal-open-conversation = 打开对话
journal-asked = 已提问
journal-sent = 已发送请求
journal-rejected = 请求失败
journal-overflowed = 后续尝试不再记录
journal-began = 首个词元
journal-rest-elsewhere = 其余内容见对话。
journal-request-size = { $bytes } 字节，密钥已隐藏
journal-abridged = 较长部分和文件数据在 […] 处省略
journal-tokens = 词元：输入 { $input }，输出 { $output }
usage-period = 时间范围
usage-last-days = 最近 { $count } 天
usage-tokens-detail = 每日输入与输出
usage-cost-detail = 有价格的模型，按日统计
usage-mean-detail = 平均用时，越低越好
usage-whole-answer = 完整回答
usage-answers = 回答数
usage-others = 其他智能体
usage-none = 这段时间没有提问
usage-none-detail = 这里将按智能体和日期显示词元、费用和速度。

## The spending limit

cause-limit-reached = 已达到每日支出上限 ${ $limit_dollars }。请在“活动”中提高上限、改用免费模型，或等到午夜。
cause-prompt-over-limit = 仅这条提示就会使今日支出超过上限 ${ $limit_dollars }，因此未发送。请缩短它，或在“活动”中提高上限。
cause-bad-limit = 上限必须是不小于零的美元金额。留空表示不设上限。

## Names for screen readers

journal-step = 步骤详情
usage-plots = 图表与合计
steps-open-workflow = 打开工作流
steps-whole-run = 整个运行
calls = 网关
calls-list = 经由网关的调用
calls-call = 所选调用
calls-none = 尚无调用
calls-none-detail = 凭密钥经由网关发起的调用会显示在这里。可在设置中开启网关并创建密钥。
calls-only-starts = 较长的问题或回答只保留开头部分
