import Oigsat.Learner.Evidence
import Oigsat.Learner.Kinds
import Oigsat.Rounding
/-! All cases of a size, and those that a witness lists. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) (demand : Demand)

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

def Demand.labellings (letters : List Nat) : List Nat → List Labelled
  | [] => [[]]
  | x :: S =>
    let rests := labellings letters S
    letters.flatMap fun y => (rests.filter (·.all (demand.InOrder (x, y)))).map ((x, y) :: ·)

theorem Demand.mem_labellings {letters : List Nat} {sample : Labelled} (ordered : sample.Pairwise demand.InOrder)
    (known : ∀ p ∈ sample, p.2 ∈ letters) : sample ∈ demand.labellings letters (sample.map (·.1)) := by
  induction ordered with
  | nil => exact .head _
  | cons before _ ih =>
    rw [List.forall_mem_cons] at known
    exact List.mem_flatMap.2 ⟨_, known.1, List.mem_map_of_mem
      (List.mem_filter.2 ⟨ih known.2, List.all_eq_true.2 fun q mem => decide_eq_true (before q mem)⟩)⟩

def Context.isCase (n : Nat) (sample : Labelled) : Bool :=
  let (P, letters) := (H.points.length, labels H s)
  sample.length = n ∧ (∀ p ∈ sample, p.1 < P ∧ p.2 ∈ letters) ∧ sample.Pairwise demand.InOrder ∧
    (s.agnostic ∨ ∃ h ∈ c.all, ∀ p ∈ sample, c.label h p.1 = p.2)

@[simp] theorem Context.isCase_iff {n : Nat} {sample : Labelled} : c.isCase demand n sample ↔ IsCase H s demand n sample := by
  simp only [Context.isCase, decide_eq_true_eq, IsCase, c.all_eq, c.label_eq]

def Context.cases (n : Nat) (S : List Nat) : List Labelled :=
  (if s.agnostic then demand.labellings (labels H s) S else distinct (c.all.map fun h => S.map fun x => (x, c.label h x))).filter
    (c.isCase demand n)

/-- The samples, each of which has its cases. -/
def Context.samples (n : Nat) :
    Attempt { all : List (List Nat) // ∀ sample, IsCase H s demand n sample → ∃ S ∈ all, sample ∈ c.cases demand n S } := do
  let (P, K) := (H.points.length, if s.agnostic then (labels H s).length else 1)
  let big := "there are too many cases to replay"
  limit (n ≤ 10000) big
  let ways (P : Nat) := Nat.fold n (fun i _ ways => ways * (if demand.repeats then P + i else P - i) / (i + 1)) 1
  limit ((if demand.repeats ∧ !demand.kind.orients then ways (P * K) else ways P * K ^ n) * n * c.size ≤ 100000000) big
  return ⟨increasing demand.repeats H.points.length n 0, fun sample case => by
    have ⟨length, known, ordered, fitted⟩ := case
    refine ⟨sample.map (·.1), mem_increasing.2 ⟨by simpa, List.forall_mem_map.2 fun p mem => ⟨Nat.zero_le _, (known p mem).1⟩,
      List.pairwise_map.2 (ordered.imp (Or.imp_right fun same => ⟨same.1, same.2.1⟩))⟩, List.mem_filter.2 ⟨?_, (c.isCase_iff _).2 case⟩⟩
    split
    · exact demand.mem_labellings ordered fun p mem => (known p mem).2
    · obtain ⟨h, row, fits⟩ := fitted.resolve_left ‹_›
      refine mem_distinct.2 (List.mem_map.2 ⟨h, c.all_eq ▸ row, ?_⟩)
      rw [List.map_map]
      exact (List.map_congr_left fun p mem => by simp [fits p mem]).trans (List.map_id _)⟩

abbrev Case (H : Class) (s : Setting) (demand : Demand) := { sample : Labelled // IsCase H s demand demand.n sample }

def Context.labelled : StoredCase → Attempt Labelled
  | (points, .row h) => ensure (!s.agnostic && h < c.size) "a case is wrong" *> pure (points.map fun x => (x, c.label h x))
  | (points, .labels labels) => ensure (s.agnostic && labels.length = points.length) "a case is wrong" *> pure (points.zip labels)

def Context.listed (cases : List StoredCase) : Attempt (List (Case H s demand)) := do
  let found : List (Case H s demand) ← cases.mapM fun stored => do
    let sample ← c.labelled stored
    return ⟨sample, (c.isCase_iff _).1 (← require _ "a case is wrong").down⟩
  ensure (!found.isEmpty && (distinct (found.map (·.val))).length = found.length) "the witness has no cases, or one twice"
  return found

/-- A case with one point held out. -/
structure Slot extends Decision where
  y : Nat

def slotOf (sample : Labelled) (i : Nat) : Slot := ⟨⟨sample.eraseIdx i, (sample.getD i (0, 0)).1, i⟩, (sample.getD i (0, 0)).2⟩

def Slot.risk (slot : Slot) (risk : Risk) : Rat := risk slot.toDecision slot.y

section
variable {demand} {sample : Labelled} {n i : Nat}

theorem sample_slotOf (inside : i < sample.length) : (slotOf sample i).sample (slotOf sample i).y = sample := by
  simp only [slotOf, Decision.sample]
  induction sample generalizing i <;> cases i <;> simp_all

theorem IsCase.mistakes_eq (case : IsCase H s demand n sample) (risk : Risk) :
    mistakes risk sample = ∑ i ∈ List.range n, (slotOf sample i).risk risk := by
  rw [mistakes, case.1]; rfl

theorem IsCase.label_mem (case : IsCase H s demand n sample) (inside : i < n) : (slotOf sample i).y ∈ labels H s :=
  (case.2.1 _ (getD_mem (case.1 ▸ inside) _)).2
end

/-- Some learner of the kind keeps `α` at size `n`, whatever it does at the others. -/
def Demand.Reached (H : Class) (s : Setting) (demand : Demand) (α : Rat) : Prop :=
  ∃ risk, demand.kind.Has H s risk ∧ demand.KeptBy H s risk demand.n α

variable {demand} in
theorem Demand.KeptBy.floor {risk : Risk} {n : Nat} {α : Rat} (keeps : demand.KeptBy H s risk n α) (has : demand.kind.Has H s risk)
    (suits : demand.kind.Suits s) (sure : s.style ≠ .randomized) : demand.KeptBy H s risk n (c.step * (α / c.step).floor) :=
  fun sample case => c.whole_steps (Multiple.sum fun _ _ => (has.whole c suits sure ..).imp fun _ => And.left)
    ⟨_, c.credit_eq _⟩ (keeps sample case)

/-- The bound from a weighted mean of the mistakes, of which `lost` steps cannot be avoided. -/
def Context.byCases (suits : demand.kind.Suits s) (weighted : List (Case H s demand × Nat)) (lost : Nat)
    (bound : ∀ risk, demand.kind.Has H s risk → c.step * lost ≤ ∑ entry ∈ weighted, entry.2 * mistakes risk entry.1) :
    Attempt (Floor (demand.Reached H s)) := do
  let ⟨positive⟩ ← require (0 < ∑ entry ∈ weighted, entry.2) "the weights are wrong"
  return c.byMean (fun _ ⟨risk, has, keeps⟩ sure => ⟨risk, has, keeps.floor c has suits sure⟩) lost
    (∑ entry ∈ weighted, entry.2 * c.credit entry.1) _ positive fun α ⟨risk, has, keeps⟩ => by
    refine Rat.le_trans (bound risk has) ?_
    rw [Rat.mul_comm _ α, cast_sum, cast_sum, mul_sum, mul_sum, ← sum_add]
    refine sum_le_sum fun entry _ => Rat.le_trans (Rat.mul_le_mul_of_nonneg_left (keeps _ entry.1.2) Rat.natCast_nonneg) (le_of_eq ?_)
    rw [c.credit_eq, Rat.natCast_mul, Rat.mul_add]
    ac_rfl

end Oigsat
