"""The words that writing a dataset and reading one must agree on."""

# The specification's.
DESCRIPTION = "dataset_description.json"
PARTICIPANTS = "participants.tsv"
TIMESTAMP, X, Y = "timestamp", "x_coordinate", "y_coordinate"
EYETRACK = "eyetrack"
ON_SCREEN = "gaze-on-screen"
CYCLOPEAN = "cyclopean"

# Our own.
SOFTWARE = "highlighter"
TABLES = f"derivatives/{SOFTWARE}"
STIMULI_TABLE = "stimuli.csv"
NOMINAL_RATE = "NominalSamplingFrequency"
OMITTED = "OmittedSamples"
SESSION_SOURCE = "SessionSource"
REFERENCE_TASK = "reference"
