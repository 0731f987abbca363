"""The forms of the Settings page. Each field is sent with the value that it was shown with.

Only what a person changed is saved, so a page that has been open a while does not put back what a colleague changed.
"""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from annotator.api.projects import SETTINGS
from annotator.models import Label, Project
from annotator.views.goals import GOALS
from models_ml.records import MAX_NAME


class _Line(forms.CharField):
    def has_changed(self, initial: Any, data: Any) -> bool:
        """REST can put a line break into a name, which a text box drops unasked."""
        return super().has_changed(initial and initial.replace("\r", "").replace("\n", ""), data)


class _Changes(forms.BaseForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for field in self.fields.values():
            field.show_hidden_initial = True

    def changes(self) -> dict[str, Any]:
        """Of a valid form. A field that came without its earlier value counts as changed."""
        changed = {*self.changed_data, *(field.name for field in self if field.html_initial_name not in self.data)}
        return {name: value for name, value in self.cleaned_data.items() if name in changed}


class SettingsForm(_Changes, forms.ModelForm):  # type: ignore[type-arg]
    order = forms.ChoiceField(label=gettext_lazy("Goal"), choices=GOALS)

    class Meta:
        model = Project
        fields = tuple(name for name in SETTINGS if name != "guidelines")  # they have a page of their own
        field_classes = {"name": _Line}


class LabelForm(_Changes, forms.Form):
    colour = forms.CharField(max_length=7, widget=forms.ColorInput)
    name = _Line(max_length=MAX_NAME, widget=forms.TextInput({"class": "grow", "dir": "auto"}))
    key = forms.CharField(
        max_length=1,
        required=False,
        widget=forms.TextInput({"placeholder": pgettext_lazy("keyboard", "key"), "size": 3}),
    )

    def __init__(self, label: Label, data: QueryDict | None) -> None:
        shown = {"colour": label.colour.lower(), "name": label.name, "key": label.key}
        super().__init__(data, initial=shown, prefix=f"label-{label.pk}", auto_id=False)
        self.label = label
        for name, words in (
            ("colour", _("Colour of {label}")),
            ("name", _("Name of {label}")),
            ("key", _("Key for {label}")),
        ):
            self.fields[name].widget.attrs["aria-label"] = words.format(label=label.name)
