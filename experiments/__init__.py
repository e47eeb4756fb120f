"""What a lab runs: protocols, study folders, sessions and the command line.

The names in `__all__` are kept stable, and docs/reference/functions.md describes them.
"""

from typing import TYPE_CHECKING

from highlighter.lazy import load_on_first_use

__all__ = [
    "back_up_study",
    "check_study",
    "cluster_images",
    "correct_group",
    "embed_images",
    "estimate_power",
    "export_study",
    "find_fixations",
    "judge_sessions",
    "make_prints",
    "mark_images",
    "merge_studies",
    "new_study",
    "plan_training",
    "predict_gaze",
    "record_session",
    "replace_reference",
    "replay_trial",
    "report_readers",
    "report_study",
    "run_demo",
    "run_readers_demo",
    "run_session",
    "score_study",
    "simulate",
    "split_study",
    "validate_reference",
    "withdraw_participant",
    "write_handouts",
]

if TYPE_CHECKING:
    from experiments.api.creating import make_prints, new_study
    from experiments.api.demo import run_demo
    from experiments.api.exporting import export_study
    from experiments.api.fixations import find_fixations
    from experiments.api.marking import mark_images
    from experiments.api.participants import withdraw_participant
    from experiments.api.power import estimate_power
    from experiments.api.prediction.predict import predict_gaze
    from experiments.api.readers.cluster import cluster_images
    from experiments.api.readers.demo import run_readers_demo
    from experiments.api.readers.embed import embed_images
    from experiments.api.readers.handout import write_handouts
    from experiments.api.readers.plan import plan_training
    from experiments.api.readers.report import report_readers
    from experiments.api.references import replace_reference
    from experiments.api.replaying import replay_trial
    from experiments.api.reporting import report_study
    from experiments.api.scoring import score_study
    from experiments.api.sessions import check_study, record_session, run_session
    from experiments.api.simulating import simulate
    from experiments.api.status import judge_sessions
    from experiments.api.upkeep import back_up_study, correct_group, merge_studies, split_study
    from experiments.api.validating import validate_reference
else:
    __getattr__ = load_on_first_use(
        __name__,
        {
            "back_up_study": "api.upkeep",
            "check_study": "api.sessions",
            "cluster_images": "api.readers.cluster",
            "correct_group": "api.upkeep",
            "embed_images": "api.readers.embed",
            "estimate_power": "api.power",
            "export_study": "api.exporting",
            "find_fixations": "api.fixations",
            "judge_sessions": "api.status",
            "make_prints": "api.creating",
            "merge_studies": "api.upkeep",
            "mark_images": "api.marking",
            "new_study": "api.creating",
            "plan_training": "api.readers.plan",
            "predict_gaze": "api.prediction.predict",
            "record_session": "api.sessions",
            "replace_reference": "api.references",
            "replay_trial": "api.replaying",
            "report_readers": "api.readers.report",
            "report_study": "api.reporting",
            "run_demo": "api.demo",
            "run_readers_demo": "api.readers.demo",
            "run_session": "api.sessions",
            "score_study": "api.scoring",
            "simulate": "api.simulating",
            "split_study": "api.upkeep",
            "validate_reference": "api.validating",
            "withdraw_participant": "api.participants",
            "write_handouts": "api.readers.handout",
        },
    )
