import Oigsat.LearnerSpec
/-!
# What a verdict on a risk means

A learner trains on `m` independent draws, and sees them in their order.
-/
namespace Oigsat

/-- Each item's chance is its share of the weights. -/
abbrev Weighted (Item : Type) := List (Item × Nat)

def mean {Item : Type} (items : Weighted Item) (value : Item → Rat) : Rat :=
  (∑ item ∈ items, item.2 * value item.1) / (∑ item ∈ items, item.2 : Nat)

/-- A task: points with their labels, and how likely each pair is. -/
abbrev Distribution := Weighted (Nat × Nat)

def expected (task : Distribution) : (m : Nat) → (value : Labelled → Rat) → Rat
  | 0, value => value []
  | m + 1, value => expected task m fun seen => mean task fun pair => value (pair :: seen)

/-- A trained learner, by what it expects to pay at `x` if the truth is `y`. -/
abbrev Predictor := (x y : Nat) → Rat

variable (H : Class) (s : Setting)

/-- It pays for the best of the labels that these hypotheses give. -/
def naming (pick : List Nat) : Predictor := fun x => drawing s [(pick, 1)] (H.label · x)

def bestError (task : Distribution) : Rat := (H.all.map fun h => mean task fun (x, y) => cost s (H.label h x) y).min?.getD 0

/-- The true error, which is what exceeds the `best`; or whether that is `above` a number. -/
def outcome (above : Option Rat) (task : Distribution) (best : Rat) (predictor : Predictor) : Rat :=
  let error := (mean task fun (x, y) => predictor x y) - best
  match above with
  | none => error
  | some ε => if ε < error then 1 else 0

/-- A learner, by the outcome that it expects after a training set, however predictors are judged. -/
abbrev Play := (judge : Predictor → Rat) → (seen : Labelled) → Rat

inductive Contender | kind (kind : Kind) | firstFit | worstErm | majority deriving DecidableEq

def Kind.randomizes (kind : Kind) : Bool := kind = .optimal ∨ kind = .proper ∨ kind = .erm

def Contender.Has (play : Play) (contender : Contender) : Prop :=
  let best seen := lowest H (byScore (totalLoss H s seen))
  match contender with
  -- A learner of the kind. If the kind randomizes, each training set may draw one.
  | .kind k => ∃ lots : Labelled → Weighted Risk, (k.randomizes ∨ ∃ risk, ∀ seen, lots seen = [(risk, 1)]) ∧ ∀ seen,
    0 < (∑ lot ∈ lots seen, lot.2) ∧ (∀ lot ∈ lots seen, k.Has H s lot.1) ∧
      ∀ judge, play judge seen = mean (lots seen) fun risk => judge fun x => risk ⟨seen, x, 0⟩
  | .firstFit => play = fun judge seen => judge (naming H s ((best seen).take s.listSize))
  -- The worst full list of hypotheses of least training loss.
  | .worstErm => ∀ judge seen,
    let IsFull (pick : List Nat) := pick.Sublist (best seen) ∧ pick.length = min s.listSize (best seen).length
    (∃ pick, IsFull pick ∧ judge (naming H s pick) = play judge seen) ∧ ∀ pick, IsFull pick → judge (naming H s pick) ≤ play judge seen
  -- The first fits of three thirds vote, and the first decides if all differ. Here `/` rounds down.
  | .majority => play = fun judge seen =>
    let (one, two) := ((seen.length + 2) / 3, (seen.length + 1) / 3)
    let first part := (best part).headD 0
    let (a, b, c) := (first (seen.take one), first ((seen.drop one).take two), first (seen.drop (one + two)))
    judge fun x => cost s (if H.label b x = H.label c x then H.label b x else H.label a x)

structure Trial where
  contender : Contender
  m : Nat
  tasks : List Distribution
  prior : Option (List Nat)
  above : Option Rat

/-- The largest risk on the tasks, or their mean under a prior. -/
def Trial.value (trial : Trial) (play : Play) : Rat :=
  let risk task := expected task trial.m (play (outcome trial.above task (bestError H s task)))
  match trial.prior with
  | none => (trial.tasks.map risk).max?.getD 0
  | some prior => mean (trial.tasks.zip prior) risk

/-- Only a predictor that leaves nothing to chance has one true error to compare with `above`. -/
def Trial.styled (trial : Trial) : Setting := { s with style := if trial.above.isSome then .deterministic else .randomized }

def Trial.Passed (trial : Trial) (α : Rat) : Prop := ∃ play, trial.contender.Has H s play ∧ trial.value H s play ≤ α

end Oigsat
