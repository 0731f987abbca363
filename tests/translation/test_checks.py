"""Each check of `make lint` is shown a fault, and must name it."""

import pytest

from tests.translation import sources
from tests.translation.__main__ import faults, update
from tests.translation.catalogues import LOCALES, catalogue_files, fault_in
from tests.translation.found import Message

VIEW, PAGE, SCRIPT = "annotator/views/page.py", "annotator/templates/page.html", "static/page.js"


def faults_in(path, source):
    return [fault for _line, fault in sources.read(path, source).faults]


def in_a_function(statement):
    return f"def show(request, name):\n    {statement}\n"


@pytest.mark.parametrize(
    ("path", "source"),
    [
        (VIEW, in_a_function('raise BynameError("empty")')),
        (VIEW, in_a_function('raise Conflict(f"{name} has gone.")')),
        (VIEW, in_a_function('messages.success(request, "Saved.")')),
        (VIEW, in_a_function('return {"title": f"Model {name}"}')),
        (VIEW, in_a_function('return _("Saved.") + " and then some"')),
        (VIEW, 'email = forms.EmailField(label="address")'),
        (VIEW, 'NOTE = "rows with no text, left out"'),
        (VIEW, in_a_function('notes["rows with no text, left out"] += 1')),
        (PAGE, "<p>{% if job %}Waiting{% endif %}</p>"),
        (PAGE, "<p>{{ count }} passages</p>"),
        (PAGE, '<input placeholder="name">'),
        (PAGE, '<button hx-confirm="Delete {{ name }}?">{{ word }}</button>'),
        (PAGE, '<div data-done="It is saved"></div>'),
        (PAGE, '{% include "_tab.html" with text="Home" %}'),
        (PAGE, '{{ job.step|default:"Starting" }}'),
        (PAGE, '{{ version.pinned|yesno:"pinned,free" }}'),
        (PAGE, "<p><code>byname worker</code> starts one</p>"),
        (SCRIPT, 'notice("Not saved");'),
        (SCRIPT, "notice(`${count} spans`);"),
        (SCRIPT, 'bar.textContent = done ? "saved" : "";'),
        (SCRIPT, 'make("button", { title: "undo" });'),
    ],
)
def test_text_that_nobody_marked_is_found(path, source):
    (fault,) = faults_in(path, source)
    assert fault.startswith("not marked")


@pytest.mark.parametrize(
    ("path", "source"),
    [
        (VIEW, in_a_function('logger.info("Job %s has started", name)')),
        (VIEW, in_a_function('return rows("SELECT id FROM annotator_job WHERE state is null")')),
        (VIEW, in_a_function('return f"{name} data sheet"  # untranslated: the name of a file')),
        (VIEW, in_a_function('return render(request, "annotator/home.html", {"kind": "import"})')),
        (PAGE, "{% blocktranslate %}Run <code>byname</code> as {{ name }}.{% endblocktranslate %}<kbd>Delete</kbd>"),
        (PAGE, '<p class="notice error" title="{% translate \'Not saved\' %}">{{ name|default:_("No name") }}</p>'),
        (SCRIPT, 'if (event.key === "Enter") find("#passage mark").className = "span focused";'),
    ],
)
def test_what_no_person_reads_is_let_be(path, source):
    assert faults_in(path, source) == []


@pytest.mark.parametrize(
    ("path", "source", "fault"),
    [
        (VIEW, 'TITLE = _("Saved.")', "once, on import"),
        (VIEW, 'def show(title=_("Saved.")): pass', "once, on import"),
        (VIEW, in_a_function('return _(f"{name}!")'), "put together"),
        (VIEW, in_a_function('name, _ = name; return _("Saved.")'), "also a variable"),
        (VIEW, in_a_function('return _("Saved {count}.").format(number=2)'), "nothing is given for {count}"),
        (VIEW, in_a_function('return counted(2, "span")'), "always English"),
        (PAGE, "{{ count|pluralize }}", "always English"),
        (PAGE, "{% blocktranslate %}By {{ user.name }}{% endblocktranslate %}", "only a plain name"),
        (PAGE, "{% blocktranslate with n=n|intcomma count k=n %}a{% plural %}b{% endblocktranslate %}", "after `with`"),
        (SCRIPT, "gettext(`${name}!`);", "one plain string"),
        (SCRIPT, 'format(gettext("Saved {count}."), { number });', "nothing is given for {count}"),
    ],
)
def test_a_mark_that_would_not_work_is_found(path, source, fault):
    (found,) = faults_in(path, source)
    assert fault in found


@pytest.mark.parametrize(
    ("original", "translation", "fault"),
    [
        ("Saved {count:,} spans", "已保存 {count:,} 个片段", None),
        ("Saved {count:,} spans", "已保存 {cuont:,} 个片段", "other placeholders"),
        ("Saved %(count)s spans", "已保存片段", "other placeholders"),
        ('<a href="%(url)s">Undo</a> it', '<a href="%(url)s">撤销', "other markup"),
        ("Half of %(name)s", "%(name)s 的 50%", "a stray %"),
        ("Open the list", '打开"列表"', 'a stray "'),
        ("Open the list", "Open the list", "still English"),
        ("Nothing was imported. {cause}", "未导入任何内容：{cause}", "a value before the first full stop"),
    ],
)
def test_a_translation_keeps_placeholders_and_markup(original, translation, fault):
    assert fault_in(translation, Message(original)) == fault


class Repository:
    """With one message of each kind, all translated and compiled."""

    def __init__(self, root):
        self.root = root
        for file in catalogue_files(sources.ROOT):
            self.write(file.relative_to(sources.ROOT), file.read_text(encoding="utf-8").partition("\n\n")[0] + "\n")
        self.write(VIEW, in_a_function('return ngettext("{count} span", "{count} spans", 2)'))
        self.write(PAGE, '{% translate "Review" context "a tab" %}')
        self.write(SCRIPT, 'gettext("Saved");')
        update(root)
        self.edit("django", 'msgstr[0] ""', 'msgstr[0] "{count} 个片段"')
        self.edit("django", '"Review"\nmsgstr ""', '"Review"\nmsgstr "标注"')
        self.edit("djangojs", '"Saved"\nmsgstr ""', '"Saved"\nmsgstr "已保存"')
        update(root)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def edit(self, domain, old, new):
        path = f"{LOCALES}/zh_Hans/LC_MESSAGES/{domain}.po"
        text = (self.root / path).read_text(encoding="utf-8")
        assert old in text
        self.write(path, text.replace(old, new))

    def faults(self):
        return [fault.partition(": ")[2] for fault in faults(self.root)]


@pytest.fixture
def repository(tmp_path):
    made = Repository(tmp_path)
    assert made.faults() == []
    return made


def test_a_changed_message_is_untranslated_until_somebody_translates_it(repository):
    repository.write(SCRIPT, 'gettext("All saved");')
    untranslated = "no translation of 'All saved', from static/page.js"
    assert repository.faults() == [untranslated, "no source has 'Saved'"]
    update(repository.root)
    assert repository.faults() == [untranslated]


def test_a_fuzzy_translation_counts_as_none(repository):
    repository.edit("djangojs", 'msgid "Saved"', '#, fuzzy\nmsgid "Saved"')
    update(repository.root)
    assert repository.faults() == ["no translation of 'Saved', from static/page.js"]


def test_a_catalogue_that_was_not_compiled_again_is_found(repository):
    repository.edit("django", "标注", "审核")
    assert repository.faults() == ["django.mo was not compiled from this"]


def test_a_broken_plural_is_found_in_its_catalogue(repository):
    repository.edit("django", "{count} 个片段", "若干片段")
    update(repository.root)
    assert repository.faults() == ["other placeholders: '{count} span' as '若干片段'"]
