## Formats

language-english = English
language-russian = Русский
language-french = Français
language-chinese = 简体中文
decimal-separator = .
date-pattern = %Y年%-m月%-d日
seconds = { $value } 秒
dollars = ${ $value }
percent = { $value }%
today = 今天
yesterday = 昨天
control-of = { $control }：{ $name }
key-enter = Enter
key-shift-enter = Shift+Enter
key-escape = Esc
key-tab = Tab

## Common words

cancel = 取消
save = 保存
clear = 清除
copy = 复制
copied = 已复制
edit = 编辑…
remove = 移除
remove-ellipsis = 移除…
remove-named = 移除 { $name }
remove-title = 移除“{ $name }”？
close-named = 关闭 { $name }
name = 名称
nothing-matches = 没有匹配项
agents = 智能体
history = 历史记录
compare = 对比
welcome = 欢迎
settings = 设置
agent-count = { $count } 个智能体
model-count = { $count } 个模型

## Actions

group-commands = 命令
group-go-to = 转到
group-view = 视图
action-new-comparison = 新建对比
action-add-to-line-up = 向阵容添加智能体…
action-save-line-up = 保存此阵容…
action-stop-all = 停止所有回答
action-previous-question = 上一个问题
action-next-question = 下一个问题
action-add-connection = 新建连接…
action-scan = 扫描本机
    .on-gateway = 扫描网关所在的计算机
action-palette = 命令面板
action-quit = 退出
action-search-history = 搜索历史记录
action-find-agents = 查找智能体
action-toggle-sidebar = 显示或隐藏侧边栏
action-next-tab = 下一个标签页
action-previous-tab = 上一个标签页
action-split-right = 向右拆分
action-split-down = 向下拆分
action-float-tab = 浮动标签页
action-dock-tab = 停靠标签页
action-close-tab = 关闭标签页
action-reset-layout = 重置布局
action-dark-theme = 深色主题
action-light-theme = 浅色主题
action-system-theme = 系统主题
action-zoom-in = 放大
action-zoom-out = 缩小
action-zoom-reset = 实际大小
obstacle-needs-comparison = 仅在对比中可用
obstacle-nothing-asked = 尚未提问
obstacle-no-other-question = 没有了
obstacle-needs-two-tabs = 需要两个标签页
obstacle-no-room = 没有空间容纳新窗格
obstacle-needs-docked-tab = 仅适用于已停靠的标签页
obstacle-needs-floating-tab = 仅适用于浮动标签页

## Palette

search-commands = 搜索命令和历史记录
search-agents = 搜索智能体
palette-move = 移动
palette-run = 执行
palette-add = 添加
palette-agents-hint = 输入 @ 查找智能体
palette-unlisted-hint = 或输入 连接/模型
not-listed = 服务器未列出

## Shell

main-menu = 主菜单
resize-pane = 调整窗格大小
tab-menu = 标签页菜单
no-tab-open = 没有打开的标签页
no-agents = 还没有智能体
connect-an-agent = 连接智能体…
agents-online = { $count } 个在线
offline = 离线
local-engine = 本地引擎
no-agents-online = 没有在线的智能体
agents-online-of = { $online }/{ $all } 个智能体在线
nothing-running = 没有进行中的任务
answers-streaming = { $count } 个回答生成中
spent-today = 今日 { $amount }
not-saved = 未保存
notifications = 通知
no-notifications = 暂无通知
store-unusable = Plenum 无法打开其数据
unexpected-reply = 引擎发来了此工作室无法理解的回复

## Welcome

welcome-title = 欢迎使用 Plenum
welcome-lead = 向多个智能体提出同一个问题，并排阅读它们的回答，留下最好的
step-connect = 连接智能体
step-ask = 提一个问题
step-pick = 选出最佳回答
looking-for-agents = 正在本机查找
    .on-gateway = 正在网关上查找
found-count = 在本机找到 { $count } 个
    .on-gateway = 在网关上找到 { $count } 个
found-nothing = 本机上未找到任何服务
    .on-gateway = 网关上未找到任何服务
found-nothing-detail = 请启动 Ollama、LM Studio、llama.cpp 或其他模型服务器后重新扫描，或在下方连接。
scanned-in = 扫描用时 { $time }
scanning-now = 正在扫描
scan-again = 重新扫描
ready = 就绪
needs-a-key = 需要密钥
paste-the-key = 粘贴密钥
key-for = { $name } 的密钥
key-in-variable = 密钥已设置于
connect = 连接
connect-named = 连接 { $name }
connecting = 正在连接
connected = 已连接
nothing-is-sent = 在你提问之前，不会向智能体发送任何内容
connect-and-compare = 连接 { $count } 个并开始对比
start-comparing = 开始对比
connect-by-url = 通过网址和密钥连接
connect-by-url-detail = Plenum 会自动识别智能体类型
server-address = 服务器地址
connect-to-address = 连接到此地址
show-key = 显示密钥
hide-key = 隐藏密钥
use-a-provider = 使用云服务商
use-a-provider-detail = 选择一家并粘贴其密钥
more-providers = 更多…

## Connections

connections = 连接
add-connection = 添加连接
edit-connection = 编辑连接
connect-first = 尚未连接任何服务。请先连接模型服务器或云服务商。
find-agents-here = 在本机查找智能体
    .on-gateway = 在网关上查找智能体
address = 地址
address-hint = https://agents.example.com
requests-go-to = 请求将发送到 { $url }
name-hint = 取自服务器
kind = 类型
kind-detect = 自动识别
kind-openai = 兼容 OpenAI
kind-openai-responses = OpenAI Responses
kind-ollama = Ollama API
kind-anthropic = Anthropic API
kind-gemini = Gemini API
kind-hercules = Hercules 智能体
kind-a2a = A2A 智能体
key = 密钥
key-pasted = 粘贴
key-variable = 从变量读取
key-none = 无密钥
key-optional = 密钥（如需要）
secret-kept-hint = 已保存。输入以替换
variable-name = 变量名
key-in-keyring = 密钥存于系统密钥环
key-in-file = 密钥环无响应，密钥已存入仅你可读的文件：{ $path }
secrets-in-file = 密钥环无响应，此连接的机密信息已存入仅你可读的文件：{ $path }
key-from-variable = 密钥来自 { $variable }
network-options = 代理、证书、请求头和限制
requests-at-once = 并发请求数
requests-at-once-hint = 不限。若服务器一次只能加载一个模型，请设为 1
proxy = 代理
proxy-system = 系统代理
proxy-direct = 直连
proxy-custom = 自定义
proxy-address = 代理地址
ca-file = CA 文件
ca-file-hint = 除系统证书外还要信任的 PEM 文件路径
pinned-certificate = 固定证书
pinned-certificate-hint = SHA-256 指纹
pin-certificate = 信任此证书
extra-headers = 额外请求头
add-header = 添加请求头
header-name = 请求头名称
header-value = 请求头的值
test = 测试
test-passed = 已连通 { $name }（{ $kind }），共 { $count } 个模型
connection-saved = 已保存连接 { $name }
check-now = 立即检查
check-passed = { $name } 在线，共 { $count } 个模型
health-checking = 正在检查
health-online = 在线，{ $milliseconds } 毫秒
remove-connection-detail = 其密钥也会被删除。其回答会保留在历史记录中。
search-models = 搜索模型
offer-for-chat = 在对话中提供 { $name }
not-a-chat-model = 非对话模型

## Compare

untitled = 未命名
line-up = 阵容
rest-of-line-up = 其余智能体
add-agent = 添加智能体…
saved-line-ups = 已保存的阵容
save-line-up-title = 保存此阵容
remove-line-up-detail = 用过它的对比不受影响
who-should-answer = 由谁来回答？
pick-agents-detail = 选择 2 到 12 个智能体，每个各占一列。
pick-agents = 选择智能体…
question = 问题
question-hint = 提一个问题…
follow-up-hint = 继续追问…
enter-sends = Enter 发送，Shift+Enter 换行
send = 发送
send-to = 发送给 { $count } 个
stop-all = 全部停止
needs-two-agents = 请至少添加两个智能体
needs-best = 请先标记最佳回答
follow-up-sees = 追问可见
sees-own = 各自对话
sees-winner = 最佳回答
sees-all = 全部
asked-at = 你 · { $time }
asked-with-winner = 你 · { $time } · 可见最佳回答
asked-with-all = 你 · { $time } · 可见全部回答
question-of = 第 { $number }/{ $count } 个问题
copy-question = 复制问题
show-all = 展开
show-less = 收起
answer = 回答
answer-appears-here = 回答将显示在这里
not-asked = 尚未向它提出这个问题
ask-too = 也问问它
best = 最佳
stop = 停止
retry = 重试
maximise = 最大化
restore = 显示所有列
try-of = 第 { $number }/{ $count } 次尝试
copy-code = 复制代码
answer-copied = 已复制回答
writing = 正在生成
reasoning = 正在推理…
reasoning-done = 推理过程
reasoned-for = 推理了 { $time }
status-stopped = 已停止
status-interrupted = 已中断
status-failed = 失败
first-token = 首个词元
first-token-short = 首个
tokens-per-second = 词元/秒
tokens-per-second-short = /秒
tokens = { $count ->
   *[other] 词元
    }
tokens-short = 词元
not-counted = 服务器未统计
figures-detail = 等待和加载：{ $waited }
    此后到首个词元：{ $first }
    总计：{ $total }
    输入词元：{ $input }
    输出词元：{ $output }
cost-free = 免费
cost-unknown = 费用未知
cost-unknown-detail = 设置中没有此模型的价格，或其服务器未统计词元

## An agent's settings

system-prompt = 系统提示词
system-prompt-hint = 仅对此智能体生效的指令
temperature = 温度
top-p = Top-p
max-tokens = 回答上限（词元）
context-tokens = 上下文窗口
sized-to-prompt = 随提示词调整
model-default = 默认
reasoning-effort = 推理强度
effort-off = 关闭
effort-low = 低
effort-medium = 中
effort-high = 高
settings-apply-next = 从下一次提问或重试起生效
save-for-all = 保存到所有列
not-in-range = { $name }必须是 0 到 { $most } 之间的数
not-a-count = { $name }必须是不小于 1 的整数

## Settings

appearance = 外观
theme = 主题
theme-dark = 深色
theme-light = 浅色
follow-the-system = 跟随系统
language = 语言
zoom = 缩放
layout = 标签页和侧边栏
translations-note = 翻译由模型生成
scanning = 扫描
scanning-detail = Plenum 会在启动时和你要求时检查本机的这些端口、OLLAMA_HOST 以及正在运行的模型服务器的端口，不会发送密钥或提示词。
    .on-gateway = 网关会检查其所在计算机的这些端口、其 OLLAMA_HOST 以及正在运行的模型服务器的端口，不会发送密钥或提示词。
ports = 端口
restore-ports = 恢复默认列表
prices = 价格
prices-detail = 每百万词元的美元价格。内置价格可能已过时。写成 连接/模型 可只为某个连接定价。
model = 模型
price-model = 要查找或定价的模型
price-input = 输入
price-output = 输出
set-price = 设置价格
reset-price = 撤销修改
shortcuts = 键盘快捷键
shortcut-send = 发送问题
shortcut-new-line = 换行
shortcut-move = 移到下一个控件
group-configure = 配置
export-ellipsis = 导出…
scores-of-judge = 评委 { $name }
action-close-other-tabs = 关闭其他标签页
more-panels = 更多面板
answers-waiting = { $count } 个在等你
action-switch-area = 在侧边栏和面板之间切换
