import Oigsat.Theory.Density
/-! What the kinds of learner have in common. -/
namespace Oigsat
variable {count : Nat} {label : Nat → Nat → Nat} {among : List Nat} {score : Nat → Rat} {x y : Nat} {risk : Risk}
  {seen sample : Labelled} {kind : Kind} {randomized : Bool}

def Kind.mustFit : Kind → Bool
  | .proper | .weightedGlobal | .weightedLocal => false
  | _ => true

def Kind.seesX : Kind → Bool
  | .optimal | .local | .acyclic | .weightedLocal => true
  | _ => false

def Kind.draws : Kind → Bool
  | .optimal | .proper | .erm | .worstErm => true
  | _ => false

theorem minimizing_cases (label among score x y) : minimizing label among score x y = 0 ∨ minimizing label among score x y = 1 := by
  simp only [minimizing]; split <;> simp

theorem minimizing_wrong {h : Nat} (mem : h ∈ among) (least : ∀ g ∈ among, score h ≤ score g) (wrong : label h x ≠ y) :
    minimizing label among score x y = 1 :=
  if_pos (List.any_eq_true.2 ⟨h, mem, decide_eq_true ⟨wrong, Eq.symm <|
    (min?_eq_of_least (List.mem_map_of_mem mem) (List.forall_mem_map.2 least))⟩⟩)

/-- Where the learner is right, each wrong hypothesis loses to a right one. -/
theorem minimizing_right (right : minimizing label among score x y = 0) {h : Nat} (mem : h ∈ among) (wrong : label h x ≠ y) :
    ∃ g ∈ among, label g x = y ∧ score g < score h := by
  have never : minimizing label among score x y ≠ 1 := by rw [right]; decide
  obtain ⟨g, inside, least⟩ := exists_least score (List.ne_nil_of_mem mem)
  exact ⟨g, inside, Classical.byContradiction fun wrong => never (minimizing_wrong inside least wrong),
    Rat.not_le.1 fun tie => never (minimizing_wrong mem (fun f hf => Rat.le_trans tie (least f hf)) wrong)⟩

theorem drawing_single (h tickets : Nat) (some : 0 < tickets) :
    drawing label [(h, tickets)] x y = if label h x = y then 0 else 1 := by
  by_cases right : label h x = y <;>
    simp [drawing, right, Rat.div_def, Rat.mul_inv_cancel _ (Rat.ne_of_gt (Rat.natCast_pos.2 some))]

@[simp] theorem contenders_all : contenders count label false seen = List.range count := by simp [contenders]

/-- A learner either draws, or minimizes. If it does not see the test point, it does so alike for all. -/
theorem Kind.Has.shape (has : kind.Has count label randomized risk) (seen : Labelled) (x : Nat) :
    let among := contenders count label kind.mustFit seen
    (∃ lottery, IsLottery randomized among lottery ∧ ∀ z, (kind.seesX → z = x) → risk seen z = drawing label lottery z) ∨
      ∃ score, ∀ z, (kind.seesX → z = x) → risk seen z = minimizing label among score z := by
  cases kind <;> obtain ⟨rule, has⟩ := has <;> simp only [Kind.mustFit, Kind.seesX, forall_const, forall_eq,
    Bool.false_eq_true, false_implies]
  case optimal => exact .inl ⟨_, has seen x⟩
  case proper | erm | worstErm => exact .inl ⟨_, (has seen x).1, fun z => (has seen z).2⟩
  case global => exact .inr ⟨_, has seen⟩
  case «local» | acyclic => exact .inr ⟨_, has seen x⟩
  case weightedGlobal => exact .inr ⟨_, contenders_all ▸ has seen⟩
  case weightedLocal => exact .inr ⟨_, contenders_all ▸ has seen x⟩

/-- It does no better than some lottery. -/
theorem Kind.Has.lottery (has : kind.Has count label randomized risk) (some : contenders count label kind.mustFit seen ≠ []) (x : Nat) :
    ∃ lottery, IsLottery randomized (contenders count label kind.mustFit seen) lottery ∧
      ∀ z, (kind.seesX → z = x) → ∀ y, drawing label lottery z y ≤ risk seen z y := by
  rcases has.shape seen x with ⟨lottery, is, draws⟩ | ⟨score, minimizes⟩
  · exact ⟨lottery, is, fun z same y => draws z same ▸ Rat.le_refl⟩
  · obtain ⟨h, mem, least⟩ := exists_least score some
    refine ⟨[(h, 1)], by simp [IsLottery, mem], fun z same y => ?_⟩
    rw [drawing_single h 1 Nat.one_pos, minimizes z same]
    split
    · rcases minimizing_cases label _ score z y with eq | eq <;> rw [eq] <;> decide
    · exact le_of_eq (minimizing_wrong mem least ‹_›).symm

theorem Kind.Has.sure (has : kind.Has count label false risk) (seen : Labelled) (x y : Nat) : risk seen x y = 0 ∨ risk seen x y = 1 := by
  rcases has.shape seen x with ⟨lottery, ⟨some, single, _⟩, draws⟩ | ⟨score, minimizes⟩
  · obtain ⟨⟨h, tickets⟩, rfl⟩ := List.length_eq_one_iff.1 (single.resolve_left (by simp))
    rw [draws x fun _ => rfl, drawing_single h tickets (by simpa using some)]
    split <;> simp
  · exact minimizes x (fun _ => rfl) ▸ minimizing_cases ..

theorem Kind.Has.whole (has : kind.Has count label false risk) {α : Rat} (low : mistakes risk sample ≤ α) : mistakes risk sample ≤ α.floor := by
  obtain ⟨n, eq⟩ : Multiple 1 (mistakes risk sample) := Multiple.sum fun i _ => by
    rcases has.sure (sample.eraseIdx i) (sample.getD i (0, 0)).1 (sample.getD i (0, 0)).2 with eq | eq
    · exact ⟨0, eq.trans (by decide +kernel)⟩
    · exact ⟨1, eq.trans (by decide +kernel)⟩
  rw [eq, Rat.one_mul, ← Rat.intCast_natCast] at low ⊢
  exact Rat.intCast_le_intCast.2 (Rat.le_floor_iff.2 low)

theorem misses_eq_zero {h : Nat} : misses label seen h = 0 ↔ ∀ pair ∈ seen, label h pair.1 = pair.2 := by
  simp [misses]

theorem mem_contenders {h : Nat} {mustFit : Bool} :
    h ∈ contenders count label mustFit seen ↔ h < count ∧ (mustFit → ∀ pair ∈ seen, label h pair.1 = pair.2) := by
  simp only [contenders, List.mem_filter, List.mem_range, decide_eq_true_eq, misses_eq_zero]

theorem IsCase.fitted {H : Class} {repeats : Bool} {n : Nat} (case : IsCase H repeats n sample) (part : seen ⊆ sample) (mustFit : Bool) :
    contenders H.rows.length H.label mustFit seen ≠ [] := by
  obtain ⟨points, _, _, _, h, row, rfl⟩ := case
  refine List.ne_nil_of_mem (mem_contenders.2 ⟨row, fun _ pair mem => ?_⟩)
  obtain ⟨x, _, rfl⟩ := List.mem_map.1 (part mem)
  rfl

theorem IsCase.length {H : Class} {repeats : Bool} {n : Nat} (case : IsCase H repeats n sample) : sample.length = n := by
  obtain ⟨points, length, _, _, h, _, rfl⟩ := case
  simpa using length

end Oigsat
