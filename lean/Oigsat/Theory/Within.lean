import Oigsat.Theory.Harper
/-! The size of a cell, and the excess within it. -/
namespace Oigsat
variable {H : Class} {s : Setting} {T R U candidates : List Nat} {count : Nat → Nat} {room k : Nat}

/-- The further points `R` of a sample, from candidates that are sorted by their numbers of labels. -/
structure Further (H : Class) (count : Nat → Nat) (candidates : List Nat) (room : Nat) (R : List Nat) : Prop where
  counts : Counts H count
  sorted : candidates.Pairwise fun x y => count y ≤ count x
  subset : R ⊆ candidates
  few : R.length ≤ room

def product (numbers : List Nat) : Nat := numbers.foldr (· * ·) 1

/-- Only the points that occur once count. -/
theorem sum_le_once {f g : Nat → Nat} (zero : ∀ x, 1 < R.count x → f x = 0) (below : ∀ x ∈ R, f x ≤ g x) :
    sumOver R f ≤ sumOver (R.filter (R.count · = 1)) g := by
  rw [sum_filter]
  exact sum_le_sum fun x mem => by have := List.count_pos_iff.2 mem; grind

theorem Further.sum_le (further : Further H count candidates room R) {f weight : Nat → Nat}
    (mono : ∀ {a b}, a ≤ b → weight a ≤ weight b) (zero : ∀ x, 1 < R.count x → f x = 0)
    (below : ∀ x ∈ R, f x ≤ weight (count x)) :
    sumOver R f ≤ ∑ K ∈ (candidates.take room).map count, weight K := by
  rw [sum_map]
  exact Nat.le_trans (sum_le_once zero below) (sum_le_top (further.sorted.imp mono) (nodup_once R)
    (fun x hx => further.subset (List.mem_filter.1 hx).1) (Nat.le_trans (List.length_filter_le ..) further.few))

theorem Vertices.surplus_repeated (vertices : Vertices H s (T ++ R) U) (positive : 0 < k) (x : Nat)
    (several : 1 < R.count x) : surplus k (H.off (T ++ R) x) U = 0 :=
  surplus_eq_zero positive (vertices.repeated (by rw [List.count_append]; omega))

theorem within_le_harper (vertices : Vertices H s (T ++ R) U) (positive : 0 < k) :
    (∑ x ∈ R, surplus k (H.off (T ++ R) x) U) ≤ harper U.length :=
  Nat.le_trans (sum_le_once (vertices.surplus_repeated positive) fun _ _ => surplus_le_single positive)
    (harper_inequality vertices (nodup_once R))

/-- Even splits. -/
theorem within_le_even (further : Further H count candidates room R) (vertices : Vertices H s (T ++ R) U)
    (positive : 0 < k) {most : Nat} (small : U.length ≤ most) :
    (∑ x ∈ R, surplus k (H.off (T ++ R) x) U) ≤ ∑ K ∈ (candidates.take room).map count, most * (K - k) / K := by
  refine further.sum_le (fun {a b} le => ?_) (vertices.surplus_repeated positive) fun x _ => ?_
  · by_cases few : a ≤ k
    · simp [Nat.sub_eq_zero_of_le few]
    obtain ⟨c, rfl⟩ := Nat.exists_eq_add_of_le (Nat.le_of_not_le few)
    obtain ⟨d, rfl⟩ := Nat.exists_eq_add_of_le le
    rw [Nat.le_div_iff_mul_le (by omega), Nat.add_assoc, Nat.add_sub_cancel_left, Nat.add_sub_cancel_left]
    have := Nat.div_mul_le_self (most * c) (k + c)
    have := Nat.mul_le_mul_right d (Nat.div_le_of_le_mul (m := most * c) (k := k + c) (n := most) (by grind))
    grind
  · obtain ⟨used, length, uses⟩ := further.counts x
    have even := surplus_even (k := k) (vertices.separates x) fun h hh => uses h (vertices.row h hh)
    cases U with
    | nil => simp [surplus]
    | cons h U =>
      rw [← length, Nat.le_div_iff_mul_le (List.length_pos_of_mem (uses h (vertices.row h (by simp)))), Nat.mul_comm]
      exact Nat.le_trans even (Nat.mul_le_mul_right _ small)

/-- A vertex is crowded only at points with more than `k` labels. -/
theorem margin_le_points (further : Further H count candidates room R) (vertices : Vertices H s (T ++ R) U)
    (positive : 0 < k) (h : Nat) :
    (R.countP fun x => crowded k (H.off (T ++ R) x) U h) ≤ ((candidates.take room).map count).countP (k < ·) := by
  rw [countP_eq_sum, countP_eq_sum]
  refine further.sum_le (by grind) (fun x several => ?_) fun x _ => ?_
  · have := (vertices.repeated (x := x) (by rw [List.count_append]; omega)).edge_le (used := [()]) (by simp)
      (H.off (T ++ R) x h)
    simp only [crowded, List.countP_eq_length_filter]
    grind
  · obtain ⟨used, length, uses⟩ := further.counts x
    have := (vertices.separates x).edge_le (fun h hh => uses h (vertices.row h hh)) (H.off (T ++ R) x h)
    simp only [crowded, List.countP_eq_length_filter]
    grind

/-- The rows agree on the taken points. -/
def OneCell (H : Class) (T U : List Nat) : Prop := ∀ h ∈ U, ∀ g ∈ U, ∀ x ∈ T, H.label h x = H.label g x

theorem length_le_product (sane : Sane H s) (further : Further H count candidates room R)
    (vertices : Vertices H s (T ++ R) U) (cell : OneCell H T U) :
    U.length ≤ product ((candidates.take room).map count) := by
  have bound (points U : List Nat) (nodup : U.Nodup) (row : ∀ h ∈ U, h < H.rows.length)
      (apart : ∀ h ∈ U, ∀ g ∈ U, (∀ x ∈ points, H.label h x = H.label g x) → h = g) :
      U.length ≤ points.foldr (count · * ·) 1 := by
    induction points generalizing U with
    | nil => exact length_le_one nodup fun h a g b => apart h a g b (by simp)
    | cons x points ih =>
      obtain ⟨used, length, uses⟩ := further.counts x
      rw [length_by_key (H.label · x) (nodup_eraseDups used) fun h hh => by simpa using uses h (row h hh),
        List.foldr_cons, ← length, ← sum_const]
      exact Nat.le_trans (sum_le_sum fun y _ => ih _ (nodup_filter _ nodup) (by grind) (by grind))
        (sum_le_of_subset (nodup_eraseDups _) (fun _ => List.mem_eraseDups.1) (by simp))
  have positive (x : Nat) : 0 < count x := by
    obtain ⟨used, length, uses⟩ := further.counts x
    exact length ▸ List.length_pos_of_mem (uses 0 (List.length_pos_iff.2 sane.rows))
  have subset : R.eraseDups ⊆ R := fun _ => List.mem_eraseDups.1
  refine Nat.le_trans (bound R.eraseDups U vertices.nodup vertices.row fun h a g b same => ?_) ?_
  · exact vertices.apart h a g b fun x hx =>
      (List.mem_append.1 hx).elim (cell h a g b x) fun hx => same x (by simpa)
  · rw [product, List.foldr_map]
    exact fold_le_top (op := (· * ·)) (fun _ _ _ => Nat.mul_left_comm ..) Nat.mul_le_mul
      (fun x z => Nat.le_mul_of_pos_left z (positive x)) further.sorted (nodup_eraseDups R)
      (subset.trans further.subset) (Nat.le_trans ((nodup_eraseDups R).length_le_of_subset subset) further.few)

/-- Sparse cells: at each point, the vertices without one of `k` common labels are *split off*. -/
theorem within_le_split_off (vertices : Vertices H s (T ++ R) U) (positive : 0 < k) {common : Nat → List Nat}
    (few : ∀ x, (common x).length ≤ k) :
    (∑ x ∈ R, surplus k (H.off (T ++ R) x) U) ≤ ∑ x ∈ R.eraseDups, U.countP (H.label · x ∉ common x) :=
  Nat.le_trans (sum_le_once (vertices.surplus_repeated positive) fun x _ => surplus_sparse (vertices.separates x) (few x))
    (sum_le_of_subset (nodup_once R) (fun x hx => by simpa using (List.mem_filter.1 hx).1) (by simp))

/-- With one common label, only one vertex is split off nowhere. -/
theorem length_le_split_off (vertices : Vertices H s (T ++ R) U) (cell : OneCell H T U) {common : Nat → List Nat}
    (few : ∀ x, (common x).length ≤ 1) :
    U.length ≤ (∑ x ∈ R.eraseDups, U.countP (H.label · x ∉ common x)) + 1 := by
  let plain (h : Nat) : Bool := ∀ x ∈ R, H.label h x ∈ common x
  have one : U.countP plain ≤ 1 := by
    rw [List.countP_eq_length_filter]
    refine length_le_one (nodup_filter _ vertices.nodup) fun h a g b => ?_
    simp only [List.mem_filter, plain, decide_eq_true_eq] at a b
    refine vertices.apart h a.1 g b.1 fun x hx => (List.mem_append.1 hx).elim (cell h a.1 g b.1 x) fun hx => ?_
    have one := a.2 x hx
    have two := b.2 x hx
    match common x, few x, one, two with
    | [_], _, one, two => exact (List.mem_singleton.1 one).trans (List.mem_singleton.1 two).symm
  have others : U.countP (¬ plain ·) ≤ ∑ x ∈ R.eraseDups, U.countP (H.label · x ∉ common x) := by
    simp only [countP_eq_sum]
    rw [sum_comm]
    refine sum_le_sum fun h _ => ?_
    split
    next odd =>
      obtain ⟨x, mem, off⟩ : ∃ x ∈ R, H.label h x ∉ common x := by simpa [plain] using odd
      exact Nat.le_trans (by simp [off]) (le_sum (List.mem_eraseDups.2 mem) _)
    next => exact Nat.zero_le _
  have := List.length_eq_countP_add_countP plain (l := U)
  omega

end Oigsat
