"""The page's own words, in each language that it has."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Labels:
    locale: str
    dismiss_notice: str
    send: str
    preset_picker: str
    more_actions: str
    download_log: str
    settings: str
    new_session: str
    presets: dict[str, str]


LABELS = {
    "en": Labels(
        locale="en-US",
        dismiss_notice="Continue",
        send="Send message",
        preset_picker="Choose the agent preset for your new task",
        more_actions="More actions",
        download_log="Download session log",
        settings="Settings",
        new_session="New session",
        presets={"standard": "Standard mode", "ptc": "PTC mode", "minimal": "Minimal mode", "cordis": "Creator mode"},
    ),
    "zh": Labels(
        locale="zh-CN",
        dismiss_notice="继续",
        send="发送消息",
        preset_picker="选择新任务使用的 Agent 预设",
        more_actions="更多操作",
        download_log="下载 Session 日志",
        settings="设置",
        new_session="新建会话",
        presets={"standard": "标准模式", "ptc": "PTC 模式", "minimal": "极简模式", "cordis": "创造模式"},
    ),
}
