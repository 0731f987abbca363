"""Which examples a model version gets wrong. Its answers are stored, and are marked when they are read."""

from collections import Counter
from collections.abc import Sequence

from annotator.models import ModelVersion, Project
from annotator.queries.examples import Known, differences_json
from annotator.shapes.guidelines import ExampleResult, ExampleResults
from annotator.store.examples import Comparable
from annotator.store.vocabulary import vocabulary_of


def example_results(project: Project, version: ModelVersion, examples: Sequence[Known]) -> ExampleResults:
    comparable = Comparable(vocabulary_of(project))
    results = [_result(project, version, known, comparable) for known in examples]
    counts = Counter(result["outcome"] for result in results)
    return ExampleResults(
        model_version=version.number,
        right=counts["right"],
        wrong=counts["wrong"],
        untried=counts["untried"],
        learned=sum(result["learned"] for result in results if result["outcome"] == "right"),
        results=results,
    )


def _result(project: Project, version: ModelVersion, known: Known, comparable: Comparable) -> ExampleResult:
    case = known.case
    if (answer := (version.example_answers or {}).get(str(case.id))) is None:
        return ExampleResult(example=case.id, outcome="untried", learned=False)
    differences = case.differences(comparable.row(answer))
    result = ExampleResult(example=case.id, outcome="wrong" if differences else "right", learned=answer["learned"])
    if not (known.held_out and project.blind_holdout):  # or people would mend its test to fit what it said
        result["differences"] = differences_json(differences, case.words, comparable.vocabulary)
    return result
