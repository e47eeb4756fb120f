"""The model of risk on real held-out reads, and its check of profiles on simulated studies.

The real reads are DiagnosUs exports of ISIC's EASY study. Set HIGHLIGHTER_EXPORTS to a folder with
them (`*_responses.csv`), `images.csv` (with `family`) and `expert_features.csv`.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold

from analysis.readers.reads import read_diagnoses
from analysis.readers.risk.analyse import analyse_risk, check_holding
from analysis.readers.simulation import ReaderStudyDesign, simulate_readers
from benchmarks.rates import show_rate
from benchmarks.timing import show
from experiments import report_readers
from highlighter.tables import read_clusters

LEAST_READS, FOLDS, TARGET_GAIN = 60, 5, 0.025
RIDGE_SCALE = 0.15  # Of standardised features, beside the logistic model's columns.
STUDIES = 20
SMALL = {"readers": 30, "reads_per_reader": 600, "images": 600, "clusters": 10}
USUAL = {"most_lapses": 0.2, "ease_multiplier_log_sd": 0.3, "paired_share": 0.3}
SKILL = {"skill_weight_range": 0.7, "expert_lead": 1}
DRIFT = {"blocks": True, "learning": 1, "criterion_drift_sd": 0.3}
NULLS = {
    "ability and criterion": {},
    "lapses, ease, lesions": USUAL,
    "skill weighted by cluster": SKILL,
    "drift in blocks": DRIFT,
    "an aid": {"aid_benefit": 1},
    "all of those": USUAL | SKILL | DRIFT | {"aid_benefit": 1},
}
BIASED = {"one weakness each": {"weaknesses_per_reader": 1}, "bias of SD 0.4": {"bias_sd": 0.4}}


def run(_study=None):
    folder = os.environ.get("HIGHLIGHTER_EXPORTS")
    real = predict_exports(Path(folder)) if folder else show("Real exports", "no folder was given")
    return all([real, check_simulated(), time_thesis_size()])


def predict_exports(folder):
    features = pd.read_csv(folder / "expert_features.csv", index_col="image")
    losses = []
    for path in sorted(folder.glob("*_responses.csv")):
        reads = read_first_reads(path)
        is_error = reads["response"] != reads["truth"]
        predicted = pd.DataFrame(np.nan, reads.index, ["logistic", "ridge", "ours"])
        for known, held_out in KFold(FOLDS, shuffle=True, random_state=0).split(reads):
            for name, design in build_designs(reads, features).items():
                peer = LogisticRegression(C=1.2, max_iter=1000).fit(design[known], is_error[known])
                predicted.loc[held_out, name] = peer.predict_proba(design[held_out])[:, 1]
            ours = predict_fold(reads.loc[known], reads.loc[held_out], folder)
            predicted.loc[held_out, "ours"] = ours
        losses.append(loss := predicted.apply(lambda p, y=is_error: log_loss(y, p)))
        gain = 1 - loss / loss["logistic"]
        show(
            f"{path.stem}: log loss under {loss['logistic']:.4f}",
            f"{gain['ours']:.1%}; ridge {gain['ridge']:.1%}",
        )
        export = read_diagnoses(path)
        clusters = read_clusters(folder / "images.csv", {"cluster": "family"})
        for split, held in vars(check_holding(export, clusters, features.reset_index())).items():
            show(
                f"  The report's gain, {split}",
                f"{held.share:.2%} ({held.low:.2%} to {held.high:.2%})",
            )
    gain = np.mean([1 - loss["ours"] / loss["logistic"] for loss in losses])
    return show("The mean over the exports", f"{gain:.1%}", gain >= TARGET_GAIN)


def read_first_reads(path):
    names = {"user_id": "reader", "origin": "image", "chosen_answer": "response"}
    table = pd.read_csv(path).sort_values("problem_appeared_at", kind="stable")
    table = table.rename(columns=names | {"correct_answer": "truth"})
    reads = table[[*names.values(), "truth"]].dropna().drop_duplicates(["reader", "image"])
    reads = reads[reads.groupby("reader")["image"].transform("size") >= LEAST_READS]
    return reads.reset_index(drop=True)


def build_designs(reads, features):
    """Return the logistic model's columns, and those with each reader's slopes on the features."""
    sign = np.where(reads["truth"].str.contains("yes"), 1.0, -1.0)[:, None]
    reader, image = (pd.get_dummies(reads[name]).to_numpy(float) for name in ("reader", "image"))
    plain = sparse.csr_array(np.hstack([3 * sign, image, 0.7 * reader, 0.6 * reader * sign]))
    scaled = ((features - features.mean()) / features.std()).fillna(0)
    values = RIDGE_SCALE * sign * scaled.loc[reads["image"].str.removesuffix(".jpg")].to_numpy()
    slopes = [sparse.csr_array(values * own[:, None]) for own in reader.T]
    return {"logistic": plain, "ridge": sparse.hstack([plain, *slopes], format="csr")}


def predict_fold(known, held_out, folder):
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        known.to_csv(work / "known.csv", index=False)
        held_out.drop(columns="response").to_csv(work / "held_out.csv", index=False)
        report_readers(
            work / "known.csv",
            clusters=folder / "images.csv",
            column={"cluster": "family"},
            embeddings=folder / "expert_features.csv",
            predict=work / "held_out.csv",
            output=work / "report",
        )
        return pd.read_csv(work / "report" / "tables" / "predicted.csv")["p_error"].to_numpy()


def simulate(design, seed):
    study = simulate_readers(ReaderStudyDesign(**design), seed)
    trial = study.diagnoses.groupby("reader").cumcount()
    return study.diagnoses.assign(trial=trial), study.clusters


def count_claims(name, design):
    found = [check_holding(*simulate(SMALL | design, seed)) for seed in range(STUDIES)]
    claims = np.sum([(each.at_random.is_shown, each.early_to_late.is_shown) for each in found], 0)
    show(f"Clear gains at random and early to late: {name}", f"{claims} of {STUDIES}")
    return claims


def check_simulated():
    for name, design in BIASED.items():
        count_claims(name, design)
    false = np.sum([count_claims(name, design) for name, design in NULLS.items()], axis=0)
    met = []
    for split, count in zip(("at random", "early to late"), false, strict=True):
        met.append(show_rate(f"False claims, {split}", count, STUDIES * len(NULLS), most=0.05))
    return all(met)


def time_thesis_size():
    diagnoses, clusters = simulate({"reads_per_reader": 4185}, seed=0)
    values = np.random.default_rng(0).standard_normal((len(clusters), 2048), np.float32)
    embeddings = pd.DataFrame(values).assign(image=clusters["image"])
    start_s = time.process_time()
    analyse_risk(diagnoses, clusters, embeddings)
    cpu_s = time.process_time() - start_s
    return show("The thesis's size, with 2,048 features: CPU time", f"{cpu_s:.1f} s", cpu_s < 10)
