## Addresses, keys and options

cause-bad-address = “{ $text }”不是网址。请写成 localhost:11434 或 https://api.example.com/v1 的形式
cause-secret-in-address = 地址中含有密钥或密码。请将其移除，改填为密钥或请求头。
cause-bad-ports = “{ $text }”不是端口或端口范围。请写成 8421-8521,5000 的形式
cause-bad-proxy = 代理地址无效。请写成 http://proxy.example.com:3128 或 socks5://localhost:1080 的形式
cause-bad-ca-file = 无法使用 CA 文件 { $path }：{ $detail }
cause-bad-fingerprint = 固定的指纹不是 SHA-256 指纹（应为 64 位十六进制数）
cause-bad-header = 无法发送请求头“{ $name }”。请检查其名称和值。
cause-key-empty = 密钥为空
cause-key-masked = 密钥被圆点或星号遮盖。请从服务商处复制完整的密钥。
cause-key-malformed = 这不是密钥：其中含有空格或特殊字符，或者过长。请只复制密钥本身。
cause-bad-variable-name = 这不是变量名。请填写 OPENAI_API_KEY 之类的名称，而不是密钥本身。
cause-variable-not-set = 应存放密钥的变量 { $variable } 未设置。请设置后重新启动 Plenum。
cause-secret-for-other-origin = 已保存的密钥和请求头只会发往 { $url }。请为新地址重新输入。
cause-secret-missing = “{ $name }”没有已保存的密钥或请求头值。请编辑连接并重新输入。
cause-keyring-unavailable = 密钥环已锁定或无响应（{ $detail }）。请解锁后重试。
cause-secret-left-behind = 连接已移除，但未能删除其密钥（{ $detail }）。请手动删除。

## Servers

cause-key-refused = { $url } 拒绝了该密钥。请检查密钥是否完整且仍然有效。
cause-key-needed = { $url } 需要密钥
cause-forbidden = { $url } 拒绝访问：{ $message }。请检查密钥及其权限。
cause-refused = { $url } 上没有服务在监听。请启动服务器或更正地址。
cause-unknown-host = 找不到 { $url } 的主机。请检查地址和网络。
cause-unreachable = 无法访问 { $url }：{ $detail }。请检查地址和网络。
cause-proxy-failed = 无法通过代理 { $proxy } 访问 { $url }：{ $detail }。请检查代理或改为直连。
cause-timed-out = { $url } 在 { $seconds } 秒内没有回复。请检查服务器是否正常。
cause-untrusted-certificate = { $url } 的证书不受信任。仅在你认得其 SHA-256 指纹时才信任它：{ $fingerprint }
cause-certificate-changed = { $url } 的证书与固定的不同。仅在你预期到此变更时才信任新证书：{ $fingerprint }
cause-redirected = { $url } 重定向到 { $target }，未予跟随。若你信任该地址，请直接连接它。
cause-not-recognised = { $url } 有回应，但不是 Plenum 认识的模型服务器。请检查地址和类型。
cause-busy = { $url } 正忙，要求 { $seconds } 秒后重试：{ $message }
cause-server-error = { $url } 返回了错误（HTTP { $status }）：{ $message }
cause-too-large = { $url } 发送的内容超过了 { $limit_mb } MB 的上限
cause-unreadable = 无法读取来自 { $url } 的回答。请检查连接类型。

## Answers

cause-empty-answer = 模型给出了空回答。请重试或提高长度上限。
cause-stream-cut = 回答提前中断
cause-stream-stalled = 等待 { $seconds } 秒仍未结束，已放弃该回答
cause-answer-too-large = 回答超过 { $limit_megabytes } MB 或 { $limit_parts } 个部分，已被截断
cause-ended = Plenum 在完成之前已退出
cause-length-limit = 回答已达到长度上限
cause-filtered = 服务商的内容过滤器终止了回答
cause-setting-dropped = 此模型在这里不接受 { $setting }，已将其省略
cause-setting-adapted = { $setting } 已按此模型接受的形式发送
cause-prompt-cut = 提示词约有 { $prompt_tokens } 个词元，但模型只读取 { $read_tokens } 个。请缩短提示词或增大上下文窗口。
cause-queued = 正在排队
cause-server = 等待服务器
cause-loading = 正在加载模型
cause-retry = 繁忙，{ $seconds } 秒后重试

## Commands

cause-no-such-connection = 没有名为“{ $name }”的连接。请添加它或更正名称。
cause-model-needed = “{ $name }”列出了 { $count } 个对话模型。请以 { $name }/模型 的形式指定。
cause-bad-name = 名称须为 1 到 { $limit } 个字符，且不含控制字符。连接名称不能包含“/”。
cause-name-taken = 名称“{ $name }”已被占用或保留。请换一个。
cause-empty-prompt = 提示词为空。请写下要问的内容。
cause-text-too-large = 文本超过 { $limit_megabytes } MB。请缩短。
cause-column-count = 一次对比需要 { $minimum } 到 { $maximum } 个智能体
cause-still-running = 仍有回答在生成。请等待或将其停止。
cause-no-best-answer = 上一个问题还没有标记最佳回答。请先标记一个。
cause-not-found = 没有 ID 为 { $id } 的内容。它可能已被删除。
cause-bad-price = 价格必须是不小于零的美元数
cause-bad-request = 请求无效：{ $detail }
cause-not-allowed = 此客户端的角色不允许该操作
cause-too-busy = Plenum 已在同时处理 { $limit } 项此类任务。请等部分完成后再试。
cause-call-cycle = { $agent } 最终会调用它自己
cause-call-too-deep = 智能体之间的调用最多 { $limit } 层

## Storage

cause-newer-data = { $path } 由更新版本的 Plenum 写入（格式 { $found }；此版本最高支持 { $supported }）。文件未被改动。请更新 Plenum。
cause-damaged-data = { $path } 已损坏（{ $detail }）。文件未被改动。请用备份替换它，或将其移走以重新开始。
cause-folder-unusable = 无法使用数据文件夹 { $path }（{ $detail }）。请使其可写，或在 PLENUM_HOME 中指定其他文件夹。
cause-read-only-data = 数据文件夹 { $path } 只能读取（{ $detail }）。请检查磁盘剩余空间和文件夹权限。
cause-storage-failed = 无法读取或写入 { $path }（{ $detail }）。请检查磁盘剩余空间和文件权限。

## Built-in models

cause-model-not-downloaded = 模型 { $name } 尚未下载。请先下载。
cause-model-unknown = 找不到模型“{ $name }”。请指定列出的模型、模型库中的 OWNER/REPO、文件夹或 GGUF 文件。
cause-model-denied = 模型库拒绝访问 { $name }。请检查名称。受限或私有模型需要在 HF_TOKEN 中提供令牌。
cause-model-busy = 模型 { $name } 正在下载。请取消或等待完成。
cause-model-unsupported = Plenum 无法运行 { $name }：{ $detail }。请选择 safetensors 或单个 GGUF 文件形式的 Llama 或 Qwen 对话模型。
cause-model-unreadable = 无法读取模型 { $name }（{ $detail }）。请检查其文件，或删除后重新下载。
cause-model-checksum-wrong = { $file } 已损坏：校验和不符。文件已删除，请重试。
cause-model-too-large = { $name } 需要 { $needed_mb } MB 内存，但只有 { $available_mb } MB。请选择更小的模型或释放内存。
cause-model-disk-full = { $path } 所在磁盘空间不足：模型需要 { $needed_mb } MB。请释放空间。
cause-model-folder-unusable = 无法使用模型文件夹 { $path }（{ $detail }）。请检查其权限。
cause-model-context-full = 对话约有 { $prompt_tokens } 个词元，但模型只能读取 { $context_tokens } 个。请缩短对话或新建一个。
cause-model-failed = 模型 { $name } 无法回答：{ $detail }
cause-not-comparison = 这是聊天，不是对比。请作为聊天继续，或从其中一条回答开始对比。
cause-not-chat = 这是对比，不是聊天。请作为对比继续。
cause-host-refused = 此 Plenum 网关不响应名称 { $host }。请用 --allow-host { $host } 启动它，或改用其 IP 地址。
