"""The ARIA roles by which an author can name a control."""

from typing import Literal, get_args

Role = Literal[
    "button",
    "checkbox",
    "combobox",
    "link",
    "listbox",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "searchbox",
    "slider",
    "spinbutton",
    "switch",
    "tab",
    "textbox",
    "treeitem",
]
ROLES: tuple[Role, ...] = get_args(Role)
FIELDS: tuple[Role, ...] = ("textbox", "searchbox", "spinbutton", "slider", "combobox")
LISTS: tuple[Role, ...] = ("combobox", "listbox")
OPTIONS: tuple[Role, ...] = ("option", "menuitem", "menuitemradio", "menuitemcheckbox")
