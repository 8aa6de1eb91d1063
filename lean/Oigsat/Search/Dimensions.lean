import Oigsat.Search.Node
import Oigsat.Theory.Dimension
/-! The leaves `vc` and `halves`: a search for shattered sets, with sets of rows as bits. -/
namespace Oigsat
variable {H : Class} {s : Setting} {t : Search H s}

@[specialize] def bits (has : Nat → Bool) : Nat → Nat
  | 0 => 0
  | n + 1 => if has n then bits has n ||| 2 ^ n else bits has n

theorem testBit_bits (has : Nat → Bool) (n h : Nat) : (bits has n).testBit h = (h < n && has h) := by
  induction n with
  | zero => simp [bits]
  | succ n ih =>
    rw [bits]
    by_cases own : n = h
    · subst own; split <;> simp [*]
    · have : h < n + 1 ↔ h < n := by omega
      split <;> simp [*]

@[specialize] def anyWithRest {ι : Type} (test : ι → List ι → Bool) : List ι → Bool
  | [] => false
  | x :: rest => test x rest || anyWithRest test rest

/-- Whether `more` of the points, each given with its rows, split all the groups in every way. -/
def splits : (more : Nat) → (groups : List Nat) → List (Nat × Nat) → Bool
  | 0, _, _ => true
  | more + 1, groups, points =>
    points.filter (fun point => groups.all fun rows => let ones := rows &&& point.2; ones ≠ 0 && ones ≠ rows)
      |> anyWithRest fun point => splits more (groups.flatMap fun rows => [rows &&& point.2, rows ^^^ (rows &&& point.2)])

theorem splits_complete {more : Nat} {groups : List Nat} {points Q : List (Nat × Nat)} (nodup : Q.Nodup) (subset : Q ⊆ points)
    (many : more ≤ Q.length)
    (shattered : ∀ rows ∈ groups, ∀ pattern : Nat × Nat → Bool, ∃ h, rows.testBit h ∧ ∀ point ∈ Q, point.2.testBit h = pattern point) :
    splits more groups points := by
  induction more generalizing groups points Q with
  | zero => rfl
  | succ more ih =>
    rw [splits]
    have subset : Q ⊆ points.filter fun point => groups.all fun rows => rows &&& point.2 ≠ 0 && rows &&& point.2 ≠ rows := by
      refine fun point mem => List.mem_filter.2 ⟨subset mem, List.all_eq_true.2 fun rows group => ?_⟩
      obtain ⟨h, a, one⟩ := shattered rows group fun _ => true
      obtain ⟨g, b, zero⟩ := shattered rows group fun _ => false
      simp only [Bool.and_eq_true, decide_eq_true_eq]
      exact ⟨fun eq => by simpa [a, one point mem] using congrArg (·.testBit h) eq,
        fun eq => by simpa [b, zero point mem] using congrArg (·.testBit g) eq⟩
    generalize points.filter _ = left at subset
    induction left with
    | nil => simp [List.subset_nil.1 subset] at many
    | cons first left later =>
      rw [anyWithRest, Bool.or_eq_true]
      by_cases has : first ∈ Q
      case neg => exact .inr (later fun point mem => (List.mem_cons.1 (subset mem)).resolve_left fun eq => has (eq ▸ mem))
      refine .inl (ih (nodup.erase first) (fun point mem => ?_) (by rw [List.length_erase_of_mem has]; omega) fun part mem pattern => ?_)
      · exact (List.mem_cons.1 (subset (List.mem_of_mem_erase mem))).resolve_left (nodup.mem_erase_iff.1 mem).1
      · obtain ⟨rows, group, side⟩ := List.mem_flatMap.1 mem
        have with_ (b : Bool) : ∃ h, rows.testBit h ∧ first.2.testBit h = b ∧ ∀ point ∈ Q.erase first, point.2.testBit h = pattern point := by
          obtain ⟨h, inside, agrees⟩ := shattered rows group fun point => if point = first then b else pattern point
          exact ⟨h, inside, by simpa using agrees first has, fun point mem => by
            simpa [(nodup.mem_erase_iff.1 mem).1] using agrees point (List.mem_of_mem_erase mem)⟩
        simp only [List.mem_cons, List.not_mem_nil, or_false] at side
        rcases side with rfl | rfl
        · exact (with_ true).imp fun h all => ⟨by simp [all.1, all.2.1], all.2.2⟩
        · exact (with_ false).imp fun h all => ⟨by simp [all.1, all.2.1], all.2.2⟩

namespace Search

def ones (t : Search H s) (x : Nat) (b : Bool) : Nat := bits (fun h => decide (t.label h x = t.label 0 x) = b) t.size

theorem testBit_ones (x h : Nat) (b : Bool) : (t.ones x b).testBit h ↔ h < H.rows.length ∧ H.bit h x = b := by
  simp [ones, testBit_bits, Class.bit]

def masks (t : Search H s) : List (Nat × Nat) := t.points.map fun x => (x, t.ones x true)

theorem vcAtMost {d group : Nat} {rows : Nat → Prop} (none : splits (d + 1) [group] t.masks = false)
    (inside : ∀ h, rows h → h < H.rows.length ∧ group.testBit h) : VcAtMost H rows t.points d := by
  refine fun Q nodup subset shattered => Nat.le_of_not_lt fun many => Bool.false_ne_true (none.symm.trans ?_)
  refine splits_complete (Q := Q.map fun x => (x, t.ones x true)) (nodup_map nodup (by simp +contextual)) (List.map_subset _ subset)
    (by rw [List.length_map]; exact many) (List.forall_mem_singleton.2 fun pattern => ?_)
  obtain ⟨h, row, agrees⟩ := shattered fun x => pattern (x, t.ones x true)
  refine ⟨h, (inside h row).2, List.forall_mem_map.2 fun x mem => ?_⟩
  rw [← agrees x mem, Bool.eq_iff_iff, testBit_ones]
  exact and_iff_right (inside h row).1

theorem binary (two : ∀ x ∈ t.points, t.count x ≤ 2) {S : List Nat} (known : S ⊆ t.points) : Binary H S := by
  intro x mem h one g other same
  obtain ⟨used, length, uses⟩ := t.counts x
  refine Classical.byContradiction fun differ => ?_
  simp only [Class.bit, decide_eq_decide] at same
  have three := List.Nodup.length_le_of_subset (l₁ := [H.label h x, H.label g x, H.label 0 x]) (l₂ := used) (by simp; omega)
    (by simp [uses, one, other, uses 0 (by omega)])
  have := two x (known mem)
  simp at three
  omega

/-- Whether `α` suffices where randomized learners reach this. Orders need at most twice as much. -/
def reaches (t : Search H s) (density : Rat) : Bool :=
  if s.style = .ordered then (2 * density).floor ≤ t.α else density ≤ t.α

theorem bounds_of_density {node : Node t} (plain : s.loss = none) (realizable : s.agnostic = false)
    (thin : ∀ S : List Nat, S.Nodup → S ⊆ t.points → S.length ≤ t.n → ∃ density, t.reaches density ∧
      ∀ U, Vertices H s S U → ((∑ x ∈ S, surplus 1 (H.off S x) U : Nat) : Rat) ≤ U.length * density) : node.Bounds := by
  intro R rest
  have known := rest.known
  have size : (node.taken ++ R).length ≤ t.n := List.length_append ▸ rest.size
  generalize node.taken ++ R = M at known size
  have part : M.filter (M.count · = 1) ⊆ M := List.filter_sublist.subset
  refine Keeps.subgraph (T := M.filter (M.count · = 1)) ?_ t.sane realizable
    ⟨part, fun x _ once => (List.count_filter (by simpa using once)).trans once⟩
  obtain ⟨density, reaches, bound⟩ := thin _ (nodup_once M) (part.trans known) (Nat.le_trans (List.length_filter_le ..) size)
  generalize M.filter _ = S at bound
  by_cases ordered : s.style = .ordered <;> simp only [Search.reaches, ordered, if_true, if_false, decide_eq_true_eq] at reaches
  · refine (coreless_of_rows realizable represents_all fun U _ vertices some => ?_).keeps t.sane ordered
    obtain ⟨h, mem, low⟩ := exists_le_of_sum_le some (f := fun h => (S.countP fun x => crowded s.listSize (H.off S x) U h : Nat))
      (g := fun _ => 2 * density) (by
        rw [← cast_sum, sum_margins, ← mul_sum, sum_const_rat]
        refine Rat.le_trans ?_ (Rat.mul_le_mul_of_nonneg_left (bound U vertices) (by decide))
        exact_mod_cast mul_sum (l := S) 2 _ ▸ sum_le_sum fun x _ => crowd_le_twice (key := H.off S x) (U := U) t.sane.listSize)
    exact ⟨h, mem, Rat.le_trans (Rat.intCast_le_intCast.2 (Rat.le_floor_iff.2 (Rat.intCast_natCast _ ▸ low))) reaches⟩
  · refine ((sparse_of_rows realizable represents_all fun U _ vertices => ?_).mono reaches).keeps t.sane (t.allows.splits plain ordered)
    exact Rat.le_trans (Rat.natCast_le_natCast.2 (sum_le_sum fun x _ => surplus_le_single t.sane.listSize)) (bound U vertices)

variable (t) in
def vcHolds (d : Nat) : Bool :=
  t.points.all (t.count · ≤ 2) && t.reaches (Shifting.ballDensity t.n d) && !splits (d + 1) [2 ^ t.size - 1] t.masks

variable (t) in
def halvesHold (d : Nat) : Bool :=
  let masks := t.masks
  t.points.all (t.count · ≤ 2) && (List.range (min t.n t.points.length + 1)).all (t.reaches <| halvesDensity · d) &&
    t.points.all fun x => ∀ b, !splits (d + 1) [t.ones x b] masks

theorem bounds_of_vc {node : Node t} {d : Nat} (plain : s.loss = none) (realizable : s.agnostic = false) (holds : t.vcHolds d) :
    node.Bounds := by
  simp only [vcHolds, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq, Bool.not_eq_true'] at holds
  exact bounds_of_density plain realizable fun S nodup known few => ⟨_, holds.1.2, fun U vertices =>
    vc_bound vertices (binary holds.1.1 known) nodup (List.Subset.refl _) few (fun _ _ _ _ _ mem outside => absurd mem outside)
      (vcAtMost (rows := (· < H.rows.length)) holds.2 (by simp)) known vertices.row⟩

theorem bounds_of_halves {node : Node t} {d : Nat} (plain : s.loss = none) (realizable : s.agnostic = false) (holds : t.halvesHold d) :
    node.Bounds := by
  simp only [halvesHold, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq, Bool.not_eq_true'] at holds
  exact bounds_of_density plain realizable fun S nodup known few =>
    ⟨_, holds.1.2 S.length (List.mem_range.2 (by have := nodup.length_le_of_subset known; omega)), fun U vertices =>
      halves_bound vertices (binary holds.1.1 known) nodup known fun x mem b =>
        vcAtMost (holds.2 x (known mem) b) fun h row => ⟨row.1, (testBit_ones ..).2 row⟩⟩

end Search
end Oigsat
