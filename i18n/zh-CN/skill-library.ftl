skills-title = 技能
skills-lead = 技能告诉智能体如何完成某类任务。编写技能，在你的模型上试用，再推送给智能体。
skills-templates-detail = 每个模板都是有效的技能，可直接修改
skills-blank = 空白技能
skills-blank-detail = 名称、描述，以及留给你的提示词
skills-review = 评审变更
skills-review-detail = 按风险排序，检查清单单独成文件
skills-style = 按统一风格写作
skills-style-detail = 把笔记整理成简短平实的文字
skills-script = 使用脚本
skills-script-detail = 附带一个供智能体运行的 C# 小程序
action-new-skill = 新建技能…
action-skill-templates = 技能模板
action-draft-skill = 让智能体起草技能…
action-install-skill = 安装技能…
action-update-skills = 检查技能更新…
action-open-project = 打开项目…
action-refresh-skills = 重新向智能体获取技能
action-test-skill = 在对话中测试
action-compare-skill = 对比有无技能
action-improve-skill = 改进技能…
action-duplicate-skill = 复制技能…
action-remove-skill = 删除技能…
obstacle-no-skill = 没有打开的技能
skills-lives-on-agent = 它保存在智能体上，只能弃用
skills-remove-detail = 其文件夹将移出技能库。Plenum 会保留它，你可以随时恢复。
skills-add = 添加技能
skills-search = 搜索技能
skills-empty = 还没有技能
skills-no-match = 没有匹配的技能
skills-in-plenum = Plenum 文件夹
skills-in-project = 项目 { $name }
skills-in-folder = 位于 { $name }
skills-on-agent = 在 { $name } 上
skills-shelf-failed = 未能全部读取
skills-mark-error = 错误
skills-mark-pull = 拉取
skills-mark-draft = 草稿
skills-mark-deprecated = 已弃用
skills-changed-on-agent = 已在智能体上更改
skills-edited-since = 自版本 { $version } 后有修改
skills-version = 版本 { $version }
skills-shadowed = 同名的另一技能优先
skills-no-description = 还没有描述
skills-project-title = 打开项目
skills-project-detail = 其 .agents/skills 和 .claude/skills 文件夹中的技能会加入技能库
skills-project-folder = 项目文件夹
skills-project-menu = 项目菜单
skills-open = 打开
skills-close-project = 关闭项目
skills-trust-title = 你信任这个项目吗？
skills-trust-detail = 它的技能和 AGENTS.md 是智能体会遵循的指令，技能还可能包含代码。在你信任它之前，可以阅读和编辑它们，但不会要求任何智能体遵循。
skills-trust = 信任
skills-trust-ellipsis = 信任此项目…
skills-read-only = 不信任
skills-distrust = 不再信任此项目
skills-untrusted = 未受信任
skills-untrusted-detail = 其技能不会发给智能体
skills-choose-folder = 文件夹…
skills-choose-package = 技能包…
skills-needs-path = 请输入或选择路径
skills-needs-url = 请输入仓库地址
skills-needs-name = 请为技能命名
skills-needs-agent = 请先连接一个智能体
skills-shelf = 保存位置
skills-agent = 要询问的智能体
skills-writing = 智能体正在编写…
skills-new-title = 新建技能
skills-name-hint = 评审数据库迁移
skills-template = 模板
skills-create = 创建
skills-wish = 它应该做什么
skills-wish-hint = 检查 SQL 迁移中的锁，并按风险排序
skills-write = 起草
skills-ask-again = 再问一次
skills-install-title = 安装技能
skills-from-path = 文件夹或技能包
skills-from-git = Git 技能仓库
skills-path = 技能文件夹或 .skillpkg 文件
skills-repository = 仓库地址
skills-repository-hint = https://example.com/team/skills.git
skills-none-there = 那里没有技能
skills-search-found = 在 { $count } 个技能中搜索
skills-runs-nothing = 安装只复制文件，不会运行任何文件
skills-preview = 预览
skills-install = 安装
skills-replace = 替换
skills-file = 要显示的文件
skills-file-count = { $count } 个文件
skills-executable = 可执行
skills-not-text = 非文本，{ $size }
skills-more-warnings = 另有 { $count } 条
skills-updates-title = 已安装技能的更新
skills-up-to-date = 已安装的技能都没有更新
skills-show-changes = 显示更改
skills-update = 更新
skills-updated = { $name } 已更新
skills-update-overwrites = 你修改过此技能，更新会替换这些修改。它们仍保留在版本记录中。
skills-side-draft = 使用草稿
skills-side-saved = 使用已保存的技能
skills-side-without = 不使用技能
skills-compare-title = 对比有无技能
skills-compare-three = 同一个智能体分别使用草稿、已保存的技能和不使用技能作答。排行榜不计入这些轮次。
skills-compare-two = 提示词没有未保存的修改，因此同一个智能体分别在使用和不使用技能时作答。排行榜不计入这些轮次。
skills-one-prompt = 单个提问
skills-test-prompts = 测试提问
skills-prompt = 要尝试的提问
skills-prompt-hint = 用户可能会问的问题
skills-keep-test = 保留为测试提问
skills-test-number = 测试提问 { $number }
skills-expected = 备注：好的回答应包含什么
skills-add-test = 添加测试提问
skills-tests-detail = 它们属于技能草稿。最多运行前 { $limit } 个，彼此互不影响。
skills-run = 开始对比
skills-improve-title = 改进技能
skills-improve-wish = 需要改什么
skills-improve-hint = 留空则让它更清晰
skills-propose = 提出修改
skills-proposal = 修改建议：+{ $added } −{ $removed }
skills-no-change = 智能体认为无需修改
skills-take = 采纳到草稿
skills-install-clash = 已有同名技能。替换后，原技能会保留为一个版本。
action-copy-specialist = 复制专家…
skills-specialist = 专家
specialist-description = { $name ->
    [accessibility] 找出妨碍读屏、键盘或低视力用户使用界面的问题。用于按 WCAG 2.2 AA 审查网页、移动端或桌面界面。
    [agent-coach] 找出编程智能体在项目中浪费轮次或失败的原因及改进办法。适用于任务成本过高或常被评审退回时。
    [api-changes] 找出会破坏 API 使用方的改动。用于发布之前，或评审公开接口的改动。
    [architecture] 对照项目规则和早先的版本检查模块间的依赖。用于发现违反分层、循环依赖和架构偏移。
    [bug-forecast] 根据项目自身的历史，预测计划中的改动可能带来的错误。用于开始高风险工作之前。
    [carbon] 找出已付费却未使用的算力，并估算其能耗。用于降低构建、作业和服务的碳足迹。
    [ci-failures] 找出检查或 CI 作业失败、变慢的原因及最小修复。用于分析失败日志或检查流水线。
    [code-review] 评审差异或尚未提交的修改，并逐行评论。用于提交或合并之前，或快速检查刚保存的文件。
    [compliance] 收集仓库中符合 SOC 2、ISO 27001 或 GDPR 控制要求的证据，并指出缺口。用于准备审计。
    [debate] 权衡技术决策的各个选项，或裁决评审之间的分歧。适用于有多种合理方案时。
    [design-to-code] 把设计稿或界面描述转成使用项目自有组件的步骤。用于构建新界面之前。
    [diagrams] 根据代码，用 Mermaid 图画出项目的组成和流程。用于讲解系统或更新过时的图。
    [documentation] 对照代码，找出有误或缺失的文档。用于大改动之后或发布之前。
    [domain-rules] 按支付、医疗、商务或设备等所在领域的规则检查代码。适用于错误出在含义而非语法时。
    [flaky-tests] 找出代码未变而结果会变的测试，并比较历次运行。适用于 CI 随机失败或测试变慢时。
    [git-history] 找出仓库历史中的大文件和泄露的机密。适用于克隆缓慢时，或公开仓库之前。
    [hostile-input] 推导会让解析器或处理程序崩溃、卡死或误判的输入。用于加固读取文件、请求或用户输入的代码。
    [ideas] 基于项目已有的内容提出功能和改进建议。用于充实路线图。
    [library-docs] 对照所用版本的文档，检查项目对库的调用。适用于不熟悉 API 或调用可能过时的情况。
    [licences] 找出许可证与项目冲突或缺少声明的依赖和复制文件。用于发布之前或添加依赖之后。
    [localisation] 找出无法翻译的文本和不完整的翻译目录。用于添加语言之前，或翻译落后时。
    [notebooks] 找出从头运行时结果会不同的笔记本。用于分享或依赖 Jupyter 笔记本之前。
    [performance] 找出耗时或内存比输入增长更快的代码。适用于运行缓慢时，或负载上升之前。
    [regression-test] 把事故、堆栈跟踪或缺陷报告转成因同一原因而失败的测试。用于生产环境出现故障之后。
    [release] 确定下一个版本号，撰写发布说明并列出阻碍。用于准备发布。
    [roadmap] 把目标拆成有先后、可各自交付的里程碑。用于规划项目未来几个月的工作。
    [schema-change] 规划不丢数据、无需停机的数据库变更。用于重命名、改类型、拆分或删除存有数据的结构之前。
    [security] 追踪不可信输入，直到它可能造成危害之处。用于审查服务、命令行工具或库中可被利用的漏洞。
    [setup] 检查全新的机器能否构建并运行项目，包括 Android 和 iOS。适用于只在一台机器上可用时，或编写可复现的环境配置。
    [snippets] 运行一段代码或文档中的示例，并报告实际结果。用于尝试想法或检查示例。
    [spec-review] 把反馈融入规格说明，并找出含糊或无法测试之处。用于批准规格之前，或相关工作被退回之后。
    [tech-debt] 按代价为技术债排序，并评估代码健康度。用于决定先清理什么，或判断项目是否在劣化。
    [test-gaps] 找出没有测试保护的行为，并设计测试。用于增强对模块或改动的信心。
    [tour] 向新人讲解仓库或其中一部分。用于入门，或了解某段代码如何工作。
    [triage] 弄清请求真正要什么、规模多大以及如何拆分。用于开工前梳理含糊的任务或议题。
    [upgrade] 分步规划向更新的语言、框架或库迁移，每一步都保持项目可用。用于重大升级或更换技术栈。
   *[other] { $own }
    }
