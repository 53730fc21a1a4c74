## Chat

chat = 对话
action-new-chat = 新建对话
action-find-in-chat = 在此对话中查找
obstacle-needs-chat = 仅在对话中可用
conversation-unreadable = 无法打开此会话
conversation-menu = 会话菜单
chat-with = 与 { $name } 对话
chat-detail = 写一条消息或拖入文件。你可以随时更换智能体，或从任一回答开始对比。
pick-agent = 选择智能体…
pick-agent-detail = 任何已连接的智能体都可以对话
needs-an-agent = 尚未选择智能体
change-agent = 更换智能体
chat-settings = 系统提示词和设置
message = 消息
message-hint = 给 { $name } 发消息…
your-message = 你的消息
edit-message = 编辑并重新发送
cancel-edit = 取消编辑
editing-note = 发送后将产生新分支
copy-message = 复制消息
copy-answer = 复制回答
regenerate = 重新生成
compare-from-here = 从这里开始对比
next-branch = 下一个分支
previous-branch = 上一个分支
jump-to-latest = 回到最新

## Find

find-text = 要查找的文字
close-find = 关闭查找
next-match = 下一处
previous-match = 上一处
match-of = { $number }/{ $count }

## Context

context-used = 约 { $tokens } 词元
context-used-of = 约 { $tokens }/{ $window } 词元
context-detail = 已用上下文：{ $used }
context-unknown = 已用上下文。服务器未说明此模型的容量；可在对话设置中指定。
will-be-cut = 内容超出了 { $name } 的容量，最早的 { $count } 条消息将不会发给它。
prompt-too-long = 仅这条消息就约有 { $tokens } 个词元，而 { $name } 只能容纳 { $room } 个。

## Saved prompts

saved-prompts = 已保存的提示词
save-prompt = 保存当前输入…
save-prompt-title = 保存此提示词
remove-prompt-detail = 用过它的消息不受影响

## Files

attach = 添加附件
attach-verb = 添加
choose-files = 选择文件…
attach-by-path = 输入路径…
paste-files = 粘贴图片或文件
file-path = 文件路径
drop-to-attach = 松开即可添加
reading-file = 正在读取文件
pasted-text = 粘贴的文字
pasted-image = 粘贴的图片
open-named = 打开 { $name }
close = 关闭
file-size = { $size } · 约 { $tokens } 词元
kilobytes = { $value } kB
megabytes = { $value } MB
gigabytes = { $value } GB
cannot-see-images = 以下 { $count } 个智能体不接受图片：{ $names }
needs-no-images = 请移除图片或更换智能体
clipboard-unreadable = 无法读取剪贴板：{ $detail }
