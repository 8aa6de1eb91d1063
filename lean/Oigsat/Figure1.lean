import Oigsat.Basic.Sum
/-!
# The specification on an example

The class of the paper's Figure 1 needs exactly one mistake, and 2/3 when randomized. The proofs use the
definitions and no part of the checker.
-/
namespace Oigsat.Figure1

def H : Class := { points := ["x1", "x2", "x3"], labels := ["0", "1"], rows := [[0, 0, 0], [0, 1, 0], [1, 0, 0]] }

def realizable (style : Style) : Setting := { agnostic := false, style }

theorem possible {style : Style} {truth : List Nat} :
    Possible H (realizable style) [0, 1, 2] truth ↔ truth = [0, 0, 0] ∨ truth = [0, 1, 0] ∨ truth = [1, 0, 0] := by
  refine ⟨fun ⟨_, _, fit⟩ => by simpa [realizable, fits, H] using fit, ?_⟩
  rintro (rfl | rfl | rfl) <;> cases style <;> decide

/-- Where what it sees leaves both labels open, it says 1 with chance `p`. Elsewhere it says 0. -/
def learner (p : Rat) : Learner := fun hidden seen label =>
  let one := if hidden < 2 ∧ seen = [0, 0] then p else 0
  if label = 0 then 1 - one else if label = 1 then one else 0

theorem suffices_with (style : Style) {p α : Rat} (chance : 0 ≤ p ∧ p ≤ 1) (follows : HasStyle H (realizable style) [0, 1, 2] (learner p))
    (centre : 2 * p ≤ α) (ends : 1 - p ≤ α) : Suffices H (realizable style) (.one [0, 1, 2]) α := by
  refine ⟨by grind, fun _ (same : _ = _) => same ▸ ⟨learner p, fun i seen => ?_, follows, fun truth yes => ?_⟩⟩
  · simp [IsGuess, learner, realizable, labels, H, List.range_succ]
    grind
  · rcases possible.1 yes with rfl | rfl | rfl <;> simp [error, risk, credit, realizable, learner, List.range_succ] <;> grind

/-- Two edges must be lost among three truths, and a deterministic learner cannot share them. -/
theorem needs {style : Style} {α : Rat} (enough : Suffices H (realizable style) (.one [0, 1, 2]) α) :
    2 / 3 ≤ α ∧ (style = .deterministic → 1 ≤ α) := by
  obtain ⟨L, guess, follows, bound⟩ := enough.2 _ rfl
  have a := bound [0, 0, 0] (possible.2 (by simp))
  have b := bound [0, 1, 0] (possible.2 (by simp))
  have c := bound [1, 0, 0] (possible.2 (by simp))
  have total (i seen) : L i seen 0 + L i seen 1 ≤ 1 := by
    simpa [realizable, labels, H, List.range_succ, Rat.add_zero] using (guess i seen).2.1
  have most (i seen y) := ((guess i seen).1 y).2
  simp [error, risk, credit, realizable, List.range_succ] at a b c
  have facts := And.intro (And.intro (total 0 [0, 0]) (total 1 [0, 0])) <| And.intro (most 0 [1, 0] 0) <| And.intro (most 1 [1, 0] 0) <|
    And.intro (most 2 [0, 0] 0) <| And.intro (most 2 [0, 1] 0) <| And.intro (most 2 [1, 0] 0) (most 1 [0, 0] 0)
  refine ⟨by clear total most guess bound; grind, ?_⟩
  rintro rfl
  have sure := follows 0 [0, 0] 0
  clear total most guess bound follows
  grind

theorem deterministic_needs_exactly_one : Relation.exactly.Holds (Suffices H (realizable .deterministic) (.one [0, 1, 2])) 1 :=
  ⟨suffices_with _ (p := 0) (by decide) (fun i seen y => by simp only [learner]; grind) (by grind) (by grind),
    fun _ enough => (needs enough).2 rfl⟩

theorem randomized_needs_exactly_two_thirds : Relation.exactly.Holds (Suffices H (realizable .randomized) (.one [0, 1, 2])) (2 / 3) :=
  ⟨suffices_with _ (p := 1 / 3) (by grind) trivial (by grind) (by grind), fun _ enough => (needs enough).1⟩

end Oigsat.Figure1
