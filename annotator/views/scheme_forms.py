"""The forms of a relation type and an attribute. Each is sent with the values that it was shown with.

Only what a person changed is saved, so a page that has been open a while does not put back what a colleague changed.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from annotator.services.scheme_rules import MAX_CHOICES
from annotator.shapes.scheme import DeclarationFields
from models_ml.records import MAX_NAME

if TYPE_CHECKING:
    from django_stubs_ext import StrPromise

Values = Mapping[str, Any]  # as REST gives a relation type or an attribute
NEW_RELATION_TYPE: Values = {"name": "", "directed": True, "of_document": False, "heads": [], "tails": []}
NEW_ATTRIBUTE: Values = {"name": "", "labels": [], "choices": [], "default": False}


def _either(yes: "StrPromise", no: "StrPromise") -> forms.TypedChoiceField:
    choices = [("True", yes), ("False", no)]  # untranslated: values that a form sends
    return forms.TypedChoiceField(choices=choices, coerce=lambda text: text == "True", widget=forms.RadioSelect)


def _labels() -> forms.TypedMultipleChoiceField:
    gone = gettext_lazy("A label that you ticked has just been merged or deleted. Check the list, and save again.")
    return forms.TypedMultipleChoiceField(coerce=int, required=False, error_messages={"invalid_choice": gone})


def _line(text: str) -> str:
    """REST can put a line break into a name, which a text box drops unasked."""
    return text.replace("\r", "").replace("\n", "").strip()


def shown_values(posted: QueryDict, present: Values) -> Values:
    """What the page had when it was drawn. A form that does not say is taken to have had the present values."""
    try:
        shown = json.loads(posted.get("shown", ""))
        is_sound = all(type(shown[name]) is type(value) for name, value in present.items() if name != "default")
        items = [item for value in shown.values() if isinstance(value, list) for item in value]
        is_sound &= all(isinstance(item, int | str) for item in items) and isinstance(
            shown.get("default", ""), str | bool
        )
        is_sound &= shown.keys() == present.keys() and all(isinstance(name, str) for name in shown.get("choices", ()))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return present
    return shown if is_sound else present


class DeclarationForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=MAX_NAME, widget=forms.TextInput({"dir": "auto"}))
    key = forms.RegexField(
        r"^[0-9a-zA-Z]\Z",
        label=pgettext_lazy("keyboard", "Key"),
        max_length=1,
        required=False,
        strip=True,
        error_messages={"invalid": gettext_lazy("A key is one digit or one letter from a to z.")},
    )

    def __init__(self, posted: QueryDict | None, shown: Values, labels: Mapping[int, str]) -> None:
        super().__init__(posted, initial=dict(shown), label_suffix="")
        self.shown, self._labels = shown, labels
        for field in self.fields.values():
            if isinstance(field, forms.MultipleChoiceField):
                field.choices = list(labels.items())

    @property
    def shown_json(self) -> str:
        return json.dumps(self.shown)

    @property
    def ticks(self) -> dict[str, list[tuple[int, str, bool]]]:
        """For each list of labels, their ids and names and whether they are ticked. The ticked ones come first."""
        lists = {}
        for field in (field for field in self if isinstance(field.field, forms.MultipleChoiceField)):
            ticked = set(map(str, field.value() or ()))
            rows = ((pk, name, str(pk) in ticked) for pk, name in self._labels.items())
            lists[field.name] = sorted(rows, key=lambda row: not row[2])
        return lists

    def fields_to_save(self, present: Values) -> DeclarationFields:
        """Of a valid form."""
        name, key = self.cleaned_data["name"], self.cleaned_data["key"].lower()
        return DeclarationFields(
            name=name if name != _line(self.shown["name"]) else None, key=key if key != self.shown["key"] else None
        )

    def _if_changed(self, name: str) -> Any:
        return None if self.cleaned_data[name] == self.shown[name] else self.cleaned_data[name]

    def _ticked_labels(self, name: str, present: Values) -> list[int] | None:
        """With what a colleague has ticked or unticked meanwhile."""
        ticked, shown = set(self.cleaned_data[name]), self._labels.keys() & self.shown[name]
        if ticked == shown:
            return None
        merged = ((self._labels.keys() & present[name]) - shown) | (ticked - shown) | (ticked & set(present[name]))
        return sorted(merged if ticked and merged and present[name] else ticked)


class RelationTypeForm(DeclarationForm):
    of_document = _either(gettext_lazy("Two entities, for a document as a whole"), gettext_lazy("Two spans"))
    directed = _either(
        gettext_lazy("From a head to a tail, as in “works for”"), gettext_lazy("None, as in “is married to”")
    )
    heads = _labels()
    tails = _labels()

    def fields_to_save(self, present: Values) -> DeclarationFields:
        return replace(
            super().fields_to_save(present),
            directed=self._if_changed("directed"),
            of_document=self._if_changed("of_document"),
            heads=self._ticked_labels("heads", present),
            tails=self._ticked_labels("tails", present),
        )


class AttributeForm(DeclarationForm):
    """Each choice that it has gets a box of its own, so that changing the text renames it in people's work."""

    is_flag = _either(gettext_lazy("A flag, which is on or off"), gettext_lazy("One of several choices"))
    on_by_default = forms.BooleanField(required=False)
    default_choice = forms.CharField(required=False)  # the number of its box
    more_choices = forms.CharField(
        required=False, max_length=MAX_CHOICES * (MAX_NAME + 2), widget=forms.Textarea({"rows": 4, "dir": "auto"})
    )
    labels = _labels()

    def __init__(self, posted: QueryDict | None, shown: Values, labels: Mapping[int, str]) -> None:
        super().__init__(posted, shown, labels)
        choices, default = shown["choices"], shown["default"]
        self.initial = {
            **shown,
            "is_flag": bool(shown["name"]) and not choices,
            "on_by_default": default is True,
            "default_choice": str(choices.index(default)) if default in choices else "",
        }
        for number, choice in enumerate(choices):
            box = forms.TextInput({"dir": "auto", "aria-label": _("Name of the choice {choice}").format(choice=choice)})
            self.fields[f"choice-{number}"] = forms.CharField(max_length=MAX_NAME, required=False, widget=box)
            self.initial[f"choice-{number}"] = choice

    @property
    def choice_boxes(self) -> list[tuple[str, str, forms.BoundField]]:
        return [(str(number), name, self[f"choice-{number}"]) for number, name in enumerate(self.shown["choices"])]

    def _typed_names(self) -> dict[str, str]:
        """What each choice that was shown is to be called. One that was removed has no name."""
        typed = ((name, self.cleaned_data.get(box.name, name)) for _number, name, box in self.choice_boxes)
        return {name: name if text == _line(name) else text for name, text in typed}

    def _added(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data.get("more_choices", "").splitlines() if line.strip()]

    def _default(self) -> str | None:
        """The new name of the choice that is marked."""
        typed, marked = self._typed_names(), self.cleaned_data.get("default_choice")
        return next((typed[name] for number, name, _box in self.choice_boxes if number == marked), None)

    def clean(self) -> None:
        if self.cleaned_data.get("is_flag") is not False:
            return
        names = [*filter(None, self._typed_names().values()), *self._added()]
        if len(names) < 2 and names != (self.shown["choices"] or None):
            self.add_error(
                "more_choices", _("Give at least two choices, each on a line of its own, or make it a flag.")
            )
        elif twice := _first_repeated(names):
            self.add_error("more_choices", _("The choice {twice} is given twice.").format(twice=twice))
        elif self._default() == "":
            self.add_error("more_choices", _("You have removed the default. Mark another choice as the default."))

    def fields_to_save(self, present: Values) -> DeclarationFields:
        fields = replace(super().fields_to_save(present), labels=self._ticked_labels("labels", present))
        if self.cleaned_data["is_flag"]:
            is_on = self.cleaned_data["on_by_default"]
            is_new_flag = bool(self.shown["choices"])
            default = is_on if is_new_flag or is_on != self.shown["default"] else None
            return replace(fields, choices=[] if is_new_flag else None, default=default)
        typed = self._typed_names()
        renamed = {old: new for old, new in typed.items() if new not in ("", old)}
        if set(present["choices"]).issuperset(renamed.values()) and present["choices"] != self.shown["choices"]:
            renamed = {}  # the same form has been sent before
        kept = [renamed.get(name, name) for name in present["choices"] if typed.get(name) != ""]
        default = self._default() if self.cleaned_data["default_choice"] != self.initial["default_choice"] else None
        choices = [*kept, *(name for name in self._added() if name not in kept)]
        return replace(fields, choices=choices, renamed_choices=renamed, default=default)


def _first_repeated(names: Collection[str]) -> str | None:
    seen: set[str] = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None
