import Oigsat.Spec
/-!
# What a verdict on a kind of learner means

One learner must serve all samples of a size. Hypotheses go by their rows' numbers, below `count`. `p.1` and `p.2`
are the parts of a pair, and `(f ·)` is the function `f`. Every `/` divides fractions, and 0/0 is 0.
-/
namespace Oigsat

def Class.label (H : Class) (h x : Nat) : Nat := (H.rows.getD h []).getD x 0

/-- Points with their labels. -/
abbrev Labelled := List (Nat × Nat)

/-- A learner, by its chance of not naming label `y` at the test point `x` after training on `seen`. -/
abbrev Risk := (seen : Labelled) → (x y : Nat) → Rat

variable (count : Nat) (label : (h x : Nat) → Nat)

def misses (seen : Labelled) (h : Nat) : Nat := seen.countP fun (x, y) => label h x ≠ y

/-- The hypotheses that a learner may pick. -/
def contenders (mustFit : Bool) (seen : Labelled) : List Nat :=
  (List.range count).filter fun h => mustFit → misses label seen h = 0

/-- Hypotheses, each with its number of tickets. -/
abbrev Lottery := List (Nat × Nat)

def IsLottery (randomized : Bool) (among : List Nat) (lottery : Lottery) : Prop :=
  0 < (∑ entry ∈ lottery, entry.2) ∧ (randomized ∨ lottery.length = 1) ∧
    (among ≠ [] → ∀ entry ∈ lottery, entry.1 ∈ among)

/-- The learner draws a ticket, and predicts as that hypothesis does. -/
def drawing (lottery : Lottery) (x y : Nat) : Rat :=
  (∑ entry ∈ lottery, if label entry.1 x = y then 0 else entry.2 : Nat) / (∑ entry ∈ lottery, entry.2 : Nat)

/-- The learner is right only if all the hypotheses with the least score are. -/
def minimizing (among : List Nat) (score : Nat → Rat) (x y : Nat) : Rat :=
  let least := (among.map score).min?
  if among.any fun h => label h x ≠ y ∧ score h = least then 1 else 0

inductive Kind | optimal | proper | erm | worstErm | global | «local» | acyclic | weightedGlobal | weightedLocal
deriving DecidableEq

def Kind.Has (randomized : Bool) (risk : Risk) (kind : Kind) : Prop :=
  let picks (mustFit : Bool) (pick : Labelled → Nat → Lottery) := ∀ seen x,
    IsLottery randomized (contenders count label mustFit seen) (pick seen x) ∧ risk seen x = drawing label (pick seen x) x
  let ranks (rank : Labelled → Nat → Nat → Nat) := ∀ seen x,
    risk seen x = minimizing label (contenders count label true seen) (rank seen x ·) x
  let weighs (ψ : Nat → Nat → Rat) := ∀ seen x,
    risk seen x = minimizing label (List.range count) (fun h => misses label seen h / seen.length + ψ x h) x
  match kind with
  -- A hypothesis that fits, for each training set and test point. No other prediction is ever right.
  | .optimal => ∃ pick, picks true pick
  -- Any hypothesis, or one that fits, chosen before the test point is known.
  | .proper => ∃ pick : Labelled → Lottery, picks false fun seen _ => pick seen
  | .erm | .worstErm => ∃ pick : Labelled → Lottery, picks true fun seen _ => pick seen
  -- The fitting hypothesis of lowest rank: in one ranking, one for each test point, or one for each sample.
  | .global => ∃ rank, ranks fun _ _ => rank
  | .local => ∃ rank : Nat → Nat → Nat, ranks fun _ x => rank x
  | .acyclic => ∃ rank : List Nat → Nat → Nat, ranks fun seen x => rank (x :: seen.map (·.1)).mergeSort
  -- The least mean training loss plus ψ: with one ψ, or one for each test point.
  | .weightedGlobal => ∃ ψ, weighs fun _ => ψ
  | .weightedLocal => ∃ ψ, weighs ψ

/-- The leave-one-out error. -/
def mistakes (risk : Risk) (sample : Labelled) : Rat :=
  ∑ i ∈ List.range sample.length, let (x, y) := sample.getD i (0, 0); risk (sample.eraseIdx i) x y

/-- `n` points in increasing order, labelled by a hypothesis. -/
def IsCase (H : Class) (repeats : Bool) (n : Nat) (sample : Labelled) : Prop :=
  ∃ points : List Nat, points.length = n ∧ (∀ x ∈ points, x < H.points.length) ∧
    points.Pairwise (fun x z => x < z ∨ repeats ∧ x = z) ∧
    ∃ h < H.rows.length, sample = points.map fun x => (x, H.label h x)

/-- The learner must keep `α` at size `n`, and also each `given` pair of a size and a bound.
If none keeps those pairs, the least `α` is infinite. -/
structure Demand where
  kind : Kind
  randomized : Bool
  repeats : Bool
  n : Nat
  given : List (Nat × Nat)

/-- Some learner of the kind meets it; for `worstErm`, every one does. -/
def Demand.Met (H : Class) (demand : Demand) (α : Rat) : Prop :=
  let isOfKind risk := demand.kind.Has H.rows.length H.label demand.randomized risk
  let keeps risk (n : Nat) (α : Rat) := ∀ sample, IsCase H demand.repeats n sample → mistakes risk sample ≤ α
  0 ≤ α ∧ if demand.kind = .worstErm then ∀ risk, isOfKind risk → keeps risk demand.n α
    else ∃ risk, isOfKind risk ∧ keeps risk demand.n α ∧ ∀ pair ∈ demand.given, keeps risk pair.1 pair.2

end Oigsat
