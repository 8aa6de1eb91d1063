import Oigsat.Basic.Group
import Oigsat.Context
import Oigsat.Learner.Kinds
/-! All cases of a size, and those that a witness lists. -/
namespace Oigsat
variable {H : Class} {s : Setting}

/-- The increasing lists of `n` points, from `low` up to `P`. -/
def increasing (repeats : Bool) (P : Nat) : (n low : Nat) → List (List Nat)
  | 0, _ => [[]]
  | n + 1, low => ((List.range P).filter fun x => low ≤ x ∧ (repeats ∨ x + n < P)).flatMap fun x =>
    (increasing repeats P n (if repeats then x else x + 1)).map (x :: ·)

theorem mem_increasing {repeats : Bool} {P n low : Nat} {S : List Nat} : S ∈ increasing repeats P n low ↔
    S.length = n ∧ (∀ x ∈ S, low ≤ x ∧ x < P) ∧ S.Pairwise fun x z => x < z ∨ repeats ∧ x = z := by
  induction n generalizing low S with
  | zero => cases S <;> simp [increasing]
  | succ n ih =>
    simp only [increasing, List.mem_flatMap, List.mem_filter, List.mem_range, decide_eq_true_eq, List.mem_map]
    constructor
    · rintro ⟨x, ⟨inside, above, _⟩, S, mem, rfl⟩
      obtain ⟨length, range, sorted⟩ := ih.1 mem
      refine ⟨by simp [length], List.forall_mem_cons.2 ⟨⟨above, inside⟩, fun z hz => ?_⟩, .cons (fun z hz => ?_) sorted⟩ <;>
        have := range z hz <;> cases repeats <;> simp at this ⊢ <;> omega
    · rintro ⟨length, range, sorted⟩
      obtain ⟨x, S, rfl⟩ := List.exists_cons_of_length_eq_add_one length
      rw [List.forall_mem_cons] at range
      rw [List.pairwise_cons] at sorted
      refine ⟨x, ⟨range.1.2, range.1.1, ?_⟩, S, ih.2 ⟨by simpa using length, fun z hz => ⟨?_, (range.2 z hz).2⟩, sorted.2⟩, rfl⟩
      · cases repeats
        · have := List.Nodup.length_le_of_subset (l₁ := S) (l₂ := List.range' (x + 1) (P - (x + 1))) (sorted.2.imp (by simp; omega))
            fun z hz => by have := sorted.1 z hz; have := range.2 z hz; simp at *; omega
          simp at this length ⊢
          omega
        · exact .inl rfl
      · have := sorted.1 z hz
        cases repeats <;> simp at this ⊢ <;> omega

def Context.cases (c : Context H s) (repeats : Bool) (n : Nat) :
    Attempt { all : List Labelled // ∀ sample, sample ∈ all ↔ IsCase H repeats n sample } := do
  let P := H.points.length
  let big := "there are too many cases to replay"
  limit (n ≤ 10000) big
  let samples := Nat.fold n (fun i _ ways => ways * (if repeats then P + i else P - i) / (i + 1)) 1
  limit (samples * n * c.size ≤ 100000000) big
  return ⟨(increasing repeats P n 0).flatMap fun S => distinct ((List.range c.size).map fun h => S.map fun x => (x, c.label h x)),
    fun sample => by simp [IsCase, mem_increasing, P, and_assoc, eq_comm (a := sample)]⟩

abbrev Case (H : Class) (demand : Demand) := { sample : Labelled // IsCase H demand.repeats demand.n sample }

def Context.listed (c : Context H s) (demand : Demand) (cases : List (List Nat × Nat)) : Attempt (List (Case H demand)) := do
  let found : List (Case H demand) ← cases.mapM fun (points, h) => do
    let ⟨length, inside, sorted, row⟩ := (← require (points.length = demand.n ∧ (∀ x ∈ points, x < H.points.length) ∧
      points.Pairwise (fun x z => x < z ∨ demand.repeats ∧ x = z) ∧ h < c.size) "a case is wrong").down
    return ⟨points.map fun x => (x, c.label h x), points, length, inside, sorted, h, c.size_eq ▸ row, by rw [c.label_eq]⟩
  ensure (!found.isEmpty && (distinct (found.map (·.val))).length = found.length) "the witness has no cases, or one twice"
  return found

/-- A case with one point held out. -/
structure Slot where
  seen : Labelled
  x : Nat
  y : Nat

def slotOf (sample : Labelled) (i : Nat) : Slot := ⟨sample.eraseIdx i, (sample.getD i (0, 0)).1, (sample.getD i (0, 0)).2⟩

def Slot.risk (slot : Slot) (risk : Risk) : Rat := risk slot.seen slot.x slot.y

theorem Case.mistakes_eq {demand : Demand} (case : Case H demand) (risk : Risk) :
    mistakes risk case = ∑ i ∈ List.range demand.n, (slotOf case i).risk risk := by
  rw [mistakes, case.2.length]; rfl

/-- A number below which the demand is not met. -/
abbrev Unmet (H : Class) (demand : Demand) := { value : Rat // ∀ α, demand.Met H α → value ≤ α }

/-- The bound from a weighted mean of the mistakes. -/
def Demand.byMean (demand : Demand) (best : demand.kind ≠ .worstErm) (weighted : List (Case H demand × Nat)) (lost : Nat)
    (bound : ∀ risk, demand.kind.Has H.rows.length H.label demand.randomized risk →
      lost ≤ ∑ entry ∈ weighted, entry.2 * mistakes risk entry.1) : Attempt (Unmet H demand) := do
  let total := ∑ entry ∈ weighted, entry.2
  let ⟨positive⟩ ← require (0 < total) "the weights are wrong"
  have below {risk α} (has) (keeps : ∀ sample, IsCase H demand.repeats demand.n sample → mistakes risk sample ≤ α) :
      (lost / total : Rat) ≤ α := by
    refine div_le_of_le_mul (Rat.natCast_pos.2 positive) (Rat.le_trans (bound risk has) ?_)
    rw [cast_sum, mul_sum]
    exact sum_le_sum fun entry _ => Rat.mul_comm α _ ▸ Rat.mul_le_mul_of_nonneg_left (keeps _ entry.1.2) Rat.natCast_nonneg
  return ⟨if demand.randomized then lost / total else ((lost / total : Rat).ceil : Int), fun α met => by
    obtain ⟨risk, has, keeps, _⟩ := (if_neg best).mp met.2
    cases randomized : demand.randomized
    · exact Rat.le_trans (Rat.intCast_le_intCast.2 (Rat.ceil_le_iff.2
        (below has fun sample case => (randomized ▸ has).whole (keeps sample case)))) (Rat.floor_le α)
    · exact below has keeps⟩

end Oigsat
