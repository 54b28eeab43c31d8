# What `doctor` says. The reader may be no programmer.
comma: {en: ", ", zh: "、"}
and: {en: " and ", zh: " 和 "}

# Before the run
which profile: {en: "You have more than one DSH profile:", zh: "你有不止一个 DSH 配置档（profile）："}
choice: {en: "{number}. {name} in {home} (plugins: {count})", zh: "{number}. {name}，位于 {home}（{count} 个插件）"}
type number: {en: "Type the number of the one to check: ", zh: "请输入要检查的那一个的编号："}
name profile:
  en: 'Choose one, as in: dsh-e2e doctor "{home}" --profile {name}'
  zh: '请选择一个，例如：dsh-e2e doctor "{home}" --profile {name}'
checking:
  en: "Checking a copy of the profile {name} in {home}. Your own DSH is not changed."
  zh: "正在检查 {home} 中配置档 {name} 的副本。你自己的 DSH 不会被改动。"
version given: {en: "It runs on DSH {version}, as you asked.", zh: "按你的要求，使用 DSH {version}。"}
version desktop: {en: "It runs on DSH {version}, the version of your Desktop.", zh: "使用 DSH {version}，与你的桌面版相同。"}
version command: {en: "It runs on DSH {version}, the version of your dsh command.", zh: "使用 DSH {version}，与你的 dsh 命令相同。"}
version logs:
  en: "It runs on DSH {version}, which writes its sessions as yours does. If you have another version, add --dsh VERSION."
  zh: "使用 DSH {version}，它的会话格式与你的相同。如果你用的是别的版本，请加上 --dsh 版本号。"
version pack: {en: "It runs on DSH {version}, as the file says.", zh: "按文件所记，使用 DSH {version}。"}
version unknown:
  en: "It runs on DSH {version}. If you have another version, add --dsh VERSION."
  zh: "使用 DSH {version}。如果你用的是别的版本，请加上 --dsh 版本号。"
version missing:
  en: "DSH {wanted} could not be downloaded, so it runs on DSH {version}. The results may differ."
  zh: "无法下载 DSH {wanted}，因此改用 DSH {version}，结果可能有出入。"
dummies: {en: "These got a dummy in the copy: {keys}.", zh: "副本中以下内容已换成假值：{keys}。"}
other app:
  en: "This profile is not for the web page, so its plugins are checked with the web page in place of {names}."
  zh: "这个配置档不是给网页界面用的，因此检查时用网页界面代替了 {names}。"
now on: {en: "Now the same copy on DSH {version}.", zh: "下面在 DSH {version} 上运行同一份副本。"}

# Progress
day: {en: "Using DSH (plugins: {count})", zh: "试用 DSH（{count} 个插件）"}
stage load the plugins: {en: load the plugins, zh: 加载插件}
stage start the host: {en: start DSH, zh: 启动 DSH}
stage talk to the model: {en: talk to the model, zh: 与模型对话}
stage use each preset: {en: use each preset, zh: 使用每个预设}
stage open the page and its settings: {en: open the page and its settings, zh: 打开页面和设置}
stage export the sessions: {en: export the sessions, zh: 导出会话}
stage restart and resume: {en: restart and resume, zh: 重启并继续会话}
attempt: {en: "with {parts}: {outcome}", zh: "只用 {parts}：{outcome}"}
plugins: {en: "{count} plugins", zh: "{count} 个插件"}
no plugin: {en: no plugin, zh: DSH 本身}
shown: {en: it fails, zh: 出错}
free: {en: it works, zh: 正常}
unknown: {en: cannot tell, zh: 无法判断}

# What goes wrong, by the id or the family of its check
problem: {en: "PROBLEM {number}: {what}", zh: "问题 {number}：{what}"}
not checked: {en: "NOT CHECKED: {what}", zh: "未能检查：{what}"}
what profile.files: {en: A file of your DSH is damaged., zh: 你的 DSH 中有一个文件损坏了。}
what profile.plugins: {en: DSH does not load a plugin., zh: DSH 没有加载某个插件。}
what install.rows: {en: One plugin silently takes the place of another., zh: 一个插件悄悄顶替了另一个。}
what install: {en: Something could not be installed., zh: 有内容无法安装。}
what boot.ready: {en: DSH does not start., zh: DSH 无法启动。}
what boot: {en: A plugin or a part of DSH does not start., zh: 某个插件或 DSH 的一部分无法启动。}
what turn.host_alive: {en: DSH crashes., zh: DSH 崩溃。}
what turn.tool_result: {en: The model cannot use its tools., zh: 模型无法使用工具。}
what turn: {en: Talking to the model does not work., zh: 无法正常与模型对话。}
what tools.kept: {en: The model loses tools or presets., zh: 模型丢失了工具或预设。}
what tools.schema: {en: A real model would refuse every message., zh: 真实的模型会拒绝每一条消息。}
what tools: {en: A tool or a preset does not work., zh: 某个工具或预设无法使用。}
what page: {en: The page does not work properly., zh: 页面不能正常工作。}
what page.browser: {en: "The page, as no browser was found.", zh: 页面，因为没有找到浏览器。}
what resume: {en: A session does not go on as it should., zh: 会话无法正常继续。}
what export: {en: A session cannot be exported., zh: 会话无法导出。}
what log: {en: A session is stored damaged., zh: 保存下来的会话已损坏。}
what exercise.throws: {en: A plugin runs into an error that DSH hides., zh: 某个插件出了错，但 DSH 没有显示出来。}
what upgrade: {en: A plugin loses something in the upgrade., zh: 某个插件在升级后会丢失一些内容。}
what else: {en: Something does not work as it should., zh: 有功能不能正常工作。}
on host: {en: "This happens on DSH {version}.", zh: "这个问题出现在 DSH {version} 上。"}

# Why, by the kind of verdict
cause: {en: "Cause: {names}.", zh: "原因：{names}。"}
cause together: {en: "Cause: {names} together. None of them does this alone.", zh: "原因：{names} 同时使用。单独使用时都没有这个问题。"}
cause needs: {en: "To run at all, it needs {names}.", zh: "它需要有 {names} 才能运行。"}
setting: {en: "your setting at {place}", zh: "你在 {place} 的设置"}
why refused: {en: "Cause: {names} was not made for this version of DSH.", zh: "原因：{names} 不是为这个版本的 DSH 制作的。"}
why half installed: {en: "Cause: {names} is switched on, but its files are missing or damaged.", zh: "原因：{names} 已启用，但它的文件缺失或损坏。"}
why host: {en: "Cause: DSH itself. It does this with no plugin and none of your settings.", zh: "原因：DSH 本身。不用任何插件和你的设置时也是如此。"}
why unmet:
  en: "No plugin of yours causes this: it happens without them too. The scenario may ask for something that you do not have."
  zh: "这不是你的插件造成的：不用插件时也是如此。场景要求的内容可能是你没有安装的。"
why machine: {en: "It happens without plugins too, so this computer may be too busy, or lack something.", zh: "不用插件时也是如此，可能是这台电脑太忙，或缺少某些东西。"}
why guard:
  en: "This is nobody's fault. The copy runs under a guard, which kept {names} from {detail}. In your own DSH it may work."
  zh: "这不是谁的错。副本在防护（guard）下运行，{names} 的以下操作被拦下了：{detail}。在你自己的 DSH 里它可能是正常的。"
why dummy:
  en: "This may be nobody's fault. In the copy, {names} has a dummy in place of your {detail}. With the real one it may work."
  zh: "这可能不是谁的错。副本中 {names} 拿到的 {detail} 是假值。用真实的值时它可能是正常的。"
why port:
  en: "This may be nobody's fault. {names} wants a port that is in use, perhaps by your own DSH. Close DSH and check again."
  zh: "这可能不是谁的错。{names} 要用的端口已被占用，也许正是你自己的 DSH 在用。请关闭 DSH 后再检查一次。"
why other host:
  en: "This is nobody's fault. {names} comes with another edition of DSH than the one that ran here."
  zh: "这不是谁的错。{names} 是另一种 DSH 发行版自带的，这里运行的版本没有它。"
why unknown: {en: "{names} keeps dsh-e2e from using DSH, so it was left out.", zh: "{names} 使 dsh-e2e 无法操作 DSH，因此没有检查它。"}
why once: {en: "It happened once and not again, so its cause is not known.", zh: "这个问题只出现了一次，没能重现，因此原因不明。"}
meant:
  en: "Not counted as a problem: {names} takes away {detail}, which looks intended."
  zh: "{names} 去掉了 {detail}。这看起来是有意的，因此不算问题。"
error: {en: "Error: {text}", zh: "错误信息：{text}"}
confirmed: {en: "Tried: it fails with only this, and the problem is gone without {names}.", zh: "已验证：只用这些就会出错，去掉 {names} 后问题消失。"}
unconfirmed: {en: "It could not be confirmed that the problem is gone without {names}.", zh: "未能确认去掉 {names} 后问题是否消失。"}
with it: {en: "{names} may not start without it, and was left out from then on.", zh: "没有它，{names} 可能无法启动，因此之后没有再检查。"}
may need: {en: "It may need {names}, which you have installed but switched off.", zh: "它可能需要 {names}，你已安装但没有启用。"}

# What to do
do switch off:
  en: "What to do: switch off {name}. In DSH, open Plugins and turn its switch off."
  zh: "怎么办：停用 {name}。在 DSH 里打开“插件”页面，关掉它的开关。"
do by hand:
  en: 'If DSH does not open, edit {file}: take "{name}" and its comma out of the list "bundles".'
  zh: '如果 DSH 打不开，请编辑 {file}：从 "bundles" 列表里删掉 "{name}" 及其逗号。'
do update: {en: "What to do: look for a version of {name} for this DSH, or switch it off.", zh: "怎么办：寻找适用于这个 DSH 版本的 {name}，或者停用它。"}
do install: {en: "What to do: install {name} again, or switch it off.", zh: "怎么办：重新安装 {name}，或者停用它。"}
do setting:
  en: "What to do: make a backup of {file}. Then correct or remove the entry that starts at line {line}."
  zh: "怎么办：先备份 {file}，再改正或删除从第 {line} 行开始的那一项。"
do mend: {en: "What to do: make a backup of {file}, then correct it as the error says.", zh: "怎么办：先备份 {file}，再按错误信息改正。"}
do host: {en: "What to do: try another version of DSH, and tell its makers.", zh: "怎么办：换一个版本的 DSH 试试，并告知 DSH 的开发者。"}
do wait: {en: "What to do: ask the author of {name} for a new version before you upgrade.", zh: "怎么办：升级之前，先请 {name} 的作者发布新版本。"}
for author: {en: "Send this folder to its author: {folder}", zh: "请把这个文件夹发给作者：{folder}"}

# Tables and the end
costs: {en: What each plugin adds, zh: 每个插件增加的开销}
plugin: {en: plugin, zh: 插件}
start-up: {en: to the start-up, zh: 启动时间}
tokens: {en: tokens to each request, zh: 每次请求的 token 数}
untraced: {en: (not traced to one plugin), zh: （无法归到某个插件）}
upgrade: {en: "On DSH {version}", zh: "在 DSH {version} 上"}
outlook: {en: what happens, zh: 结果}
outlook works: {en: works, zh: 正常}
outlook refused: {en: is refused, zh: 被拒绝加载}
outlook fails: {en: fails, zh: 出错}
outlook fails on both: {en: "fails, as it does now", zh: 出错，和现在一样}
outlook unknown: {en: could not be checked, zh: 未能检查}
outlook loses: {en: "loses {detail}", zh: "丢失 {detail}"}
not compared: {en: "These could not be compared between the two versions: {names}.", zh: "以下内容无法在两个版本之间比较：{names}。"}
all well: {en: No problem was found., zh: 没有发现问题。}
partly well: {en: "No problem was found, but not everything could be checked.", zh: 没有发现问题，但有些内容未能检查。}
problems: {en: "Problems found: {count}.", zh: "发现 {count} 个问题。"}
footer: {en: "DSH was started {starts} times. Report: {file}", zh: "共启动 DSH {starts} 次。报告：{file}"}

# Packs
pack written:
  en: "This is all that {file} holds. Read it before you send it: a secret with an ordinary name and look can be missed."
  zh: "以上就是 {file} 的全部内容。发送之前请先看一遍：名称和样子都很普通的密钥可能会被漏掉。"
pack installs: {en: "{file} asks to install these from npm into a temporary copy, and to run them:", zh: "{file} 要求从 npm 把以下插件安装到临时副本中并运行："}
pack own: {en: "{name} is taken from {source}.", zh: "{name} 取自 {source}。"}
pack not on npm: {en: "{name} did not come from npm, and is left out. If you have it, add --plugin FOLDER.", zh: "{name} 不是来自 npm，已略去。如果你有它，请加上 --plugin 文件夹。"}
pack left out: {en: "These settings hold code or a path, and are left out unless you add --trust:", zh: "以下设置含有代码或路径，除非加上 --trust，否则会被略去："}
pack trusted: {en: "These settings hold code or a path, and are taken because of --trust:", zh: "以下设置含有代码或路径，因 --trust 而被采用："}
pack ask: {en: "A plugin can do anything that you can. Type yes to go on: ", zh: "插件能做你能做的任何事。输入 yes 继续："}
pack refused: {en: "Nothing was installed. To agree, add --yes.", zh: "没有安装任何东西。如果同意，请加上 --yes。"}
