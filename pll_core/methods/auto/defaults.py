"""The tuned constants of `auto`. Those of the vote models are in `methods.votes`.

One set of values serves all data. The method was chosen on BirdSong, FG-NET, glass, vehicle and
segment, with one shuffle, and with the other sets of docs/benchmarks.md and simulated ones in view.
Ecoli, dermatology and a fresh shuffle only confirmed it. A comment names a set where one is known.
"""

# Views that need no labels: a scaling, a kernel width in mean distances, and the ridge penalties.
# The lowest penalty gained .02 on vehicle.
VIEWS = (("root", 1.0, (0.03, 0.5)), ("standard", 1.0, (0.005, 0.3)), ("rank", 0.5, (0.05, 2.0)))
SET_LANDMARKS = 500  # of a view, for candidate sets; set with Lost and MSRCv2 in view
VOTE_LANDMARKS = 300  # the same for votes; set with the crowd sets in view
FULL_RANK_FEATURES, MIN_LANDMARK_SHARE = 100, 0.4  # with fewer features, wide kernels need fewer
SCALING_ROWS = 2500  # items on which the scalings are learned

# The view with a learned metric, for candidate sets. It gained about .01 on BirdSong.
METRIC_ROUND, METRIC_BLOCKS = 4, 4  # it is learned after this many rounds, on this many blocks
METRIC_LANDMARK_SHARE = 1.5  # its landmarks, as a multiple of another view's
METRIC_WIDTH, METRIC_PENALTIES = 0.5, (0.05,)  # as in VIEWS
ITEMS_PER_AXIS, MAX_AXES = 25, 256  # with more principal axes it would memorise the items' labels
SCATTER_SHRINKAGE = 0.02  # of the mean within-class variance, added in every direction
EIGENVALUE_FLOOR = 0.01  # so that directions that separate no classes still count a little
DOUBT_FLOOR = 0.05  # landmarks are drawn in proportion to doubt + this; gained .005 on BirdSong

# The rounds of relabelling.
ROUNDS, TOLERANCE = 10, 2e-3  # stop after this many, or below this mean change of a distribution
DAMPING = 0.25  # the share of its old distribution that an item keeps
DISTRACTOR_WEIGHT = 0.55  # γ in ((1 - ρ) / ρ)^γ, for a label that is a false candidate at rate ρ
SET_SHARPNESS = 0.7  # scales the model weights, which shared false candidates inflate
WEIGHT_STEPS = 5  # of L-BFGS on the model weights, each round; the weights carry over
WEIGHT_SPREAD = 3.0  # the prior's standard deviation of a model's weight about the others'
FREE_ROUNDS, VOTE_STEP = 2, 0.001  # on votes, that of its change in a later round, per item
WEIGHT_CELLS, MIN_WEIGHT_ROWS = 70_000, 1000  # items x labels, and items, to fit those weights on
FREQUENCY_STEPS = 4  # of iterative scaling toward the votes' label frequencies, each round
CROWD_BIAS = 0.35  # how far, in log share, crowds over- or under-use a label; music, labelme
DROP_BEFORE_METRIC, DROP_AFTER_METRIC = 0.01, 0.03  # models with a smaller share of the weight go

# The probes before the first round. Gains are in log-likelihood of the annotations.
FEATURE_GAIN, FEATURE_GAIN_PER_ITEM = 4.0, 0.1  # features must add the smaller; noise rarely does
SMOOTHING_WIDTHS = (1.5, 3.0, 6.0)  # in adjacent labels, tried in turn; they help on FG-NET
SMOOTHING_GAIN, MIN_ORDERED_LABELS = 8.0, 8  # what each wider one must add; the labels it needs

# Another model's probabilities.
PRIOR_MAX_SPREAD = 6.0  # the largest standard deviation that its weighted log-odds may have

# The signs that it was made from the same annotations; set with music and labelme in view.
PRIOR_LEAK = 0.35  # its correlation with the annotations, within a label
PRIOR_FITTED, PRIOR_FITTED_ERRORS = 0.2, 4.0  # with an item's own pull, and in standard errors
PRIOR_ECHO, PRIOR_ECHO_ITEMS = 0.2, 15  # it disputes under this share of at least so many errors
PRIOR_BY_HEART = 0.65  # the squared error of a fit that sees each item, to one that does not
PRIOR_UNEXPLAINED = 0.5  # the most of its variance within labels that the latter may leave

# The split-half check for weak features.
WEAK_AGREEMENT, MIN_TRUST = 0.2, 0.02  # weaker features keep max(agreement, MIN_TRUST) of a fit
CHECK_MIN_ITEMS, CHECK_MAX_ITEMS = 200, 2400  # ambiguous items that it needs; items that it uses
CHECK_LANDMARKS, CHECK_ROUNDS = 200, 4  # of the fit on each half

# The second opinion that calibrates PLL-IF and PL-LE. It has CHECK_LANDMARKS.
OPINION_MIN_ITEMS, OPINION_MAX_ITEMS = 50, 10_000  # ambiguous items that it needs; items it uses
OPINION_ROUNDS, OPINION_POWERS = 6, (0.1, 10.0)  # of its fit; the range of the power

# Updates after decisions.
MAX_CHANGED = 0.02  # the share of the items whose fixed label may change between two full fits
UPDATE_ITEMS = 2000  # the least confident items, which are iterated along with the changed ones
UPDATE_ROUNDS, UPDATE_DAMPING = 6, 0.2  # as ROUNDS and DAMPING
UPDATE_TOLERANCE = 0.02  # stop once a step is this share of the first change
MIN_SHIFT = 2e-3  # a distribution that would move by less is not recomputed

# Votes beside candidate sets. Both were checked with simulated votes on Lost, MSRCv2 and BirdSong.
OUTSIDE_SET_PENALTY = 6.0  # in log-odds: it takes two or three agreeing votes to overrule a set
VOTE_ROUNDS_BESIDE_SETS = 4  # of the annotator model

# None of the candidates; set on Lost, MSRCv2 and BirdSong, with labels removed in several ways.
LOSS_RATE, UNRELATED_ODDS = 0.05, 0.05  # the rates a and b that are expected before the data speak
RATE_SD, SIZE_SD = 2.0, 1.5  # how far their logs may stray, and those of b between sizes of set
NONE_SIZES = 6  # sets of this size and larger ones share one b
ASSUMED_LOSS_RATE, ASSUMED_ROUNDS = 0.3, 3  # a is held there at first, which gained .07 on Lost
MIN_WHOLE_SHARE = 0.1  # the least 1 - x: some items with a set are always taken to have it whole
UNLISTED_ODDS, UNLISTED_SD = 0.5, 2.0  # the expected u, and how far its log may stray
SET_SHARE_FACTOR, MAX_SET_SHARE, FAVOUR_BY_CHANCE = 2.5, 0.35, 0.03  # see share_without_features
