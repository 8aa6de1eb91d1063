import Oigsat.Search.Cells
import Oigsat.Theory.Cover
/-! The covering bound: a labelling's credit counts the radii at which no ball around a row covers it. -/
namespace Oigsat
variable {H : Class} {s : Setting} {t : Search H s}

def distance : List Nat → List Nat → Nat
  | a :: v, b :: w => (if a = b then 0 else 1) + distance v w
  | _, _ => 0

theorem distance_append {a b : List Nat} (length : a.length = b.length) (v w : List Nat) :
    distance (a ++ v) (b ++ w) = distance a b + distance v w := by
  induction a generalizing b with
  | nil => simp [List.length_eq_zero_iff.1 length.symm, distance]
  | cons y a ih =>
    obtain ⟨z, b, rfl⟩ := List.exists_cons_of_length_eq_add_one length.symm
    simp [distance, ih (b := b) (by simpa using length), Nat.add_assoc]

theorem pays_plain (plain : s.loss = none) (said v : List Nat) : pays s said v = distance said v := by
  induction said generalizing v with
  | nil => simp [pays, distance]
  | cons y said ih =>
    cases v with
    | nil => simp [pays, distance]
    | cons z v =>
      rw [distance, Rat.natCast_add, ← ih]
      by_cases same : y = z <;> simp [pays, cost, plain, same]

/-- Entry `d`, up to `n`, counts the words of `r` letters at a distance below `d` from a given one. -/
def balls (K n : Nat) : Nat → Array Nat
  | 0 => tabulate (n + 1) (min 1)
  | r + 1 => let less := balls K n r; tabulate (n + 1) fun d => less.getD d 0 + (K - 1) * less.getD (d - 1) 0

theorem balls_spec {Y centre : List Nat} (known : ∀ y ∈ centre, y ∈ Y) (nodup : Y.Nodup) {n d : Nat} (le : d ≤ n) :
    (∑ v ∈ words Y centre.length, if distance centre v < d then 1 else 0) = (balls Y.length n centre.length).getD d 0 := by
  induction centre generalizing d with
  | nil =>
    simp only [List.length_nil, balls, getD_tabulate, if_pos (Nat.lt_succ_of_le le), words, sum_cons, sum_nil, distance]
    cases d <;> simp
  | cons y centre ih =>
    rw [List.forall_mem_cons] at known
    simp only [List.length_cons, balls, getD_tabulate, if_pos (Nat.lt_succ_of_le le), sum_words, distance]
    rw [sum_perm _ (List.perm_cons_erase known.1), sum_cons, ← ih known.2 le, ← ih known.2 (d := d - 1) (by omega),
      ← List.length_erase_of_mem known.1, ← sum_const]
    congr 1
    · simp
    · refine sum_congr fun z other => sum_congr fun v _ => ?_
      simp only [if_neg (nodup.mem_erase_iff.1 other).1.symm]
      split <;> split <;> omega

theorem sum_words_add (Y : List Nat) (a b : Nat) (f : List Nat → Nat) :
    sumOver (words Y (a + b)) f = ∑ v ∈ words Y a, ∑ w ∈ words Y b, f (v ++ w) := by
  induction a generalizing f with
  | zero => simp [words]
  | succ a ih => simp only [Nat.add_right_comm a 1 b, sum_words, ih, List.cons_append]

namespace Node
variable (node : Node t)

/-- No sample of the node has a lower sum of credits. -/
def leastCredits : Nat :=
  let Y := labels H s
  let (ball, all) := (balls Y.length t.n node.room, Y.length ^ node.room)
  let cells := (node.cells 1 false false).map fun cell => (node.taken.map (t.label cell.first), cell.most)
  let radii := List.range t.n
  ∑ v ∈ words Y node.taken.length,
    let near := cells.map fun cell => (distance cell.1 v, cell.2)
    ∑ radius ∈ radii, (all - ∑ cell ∈ near, cell.2 * ball.getD (radius + 1 - cell.1) 0)

def coveringBound : Rat :=
  let K : Rat := (labels H s).length
  t.n * (1 - 1 / K) - node.leastCredits / K ^ t.n / (K - 1)

variable {node} {R : List Nat}

theorem leastCredits_le (rest : node.Rest R) (agnostic : s.agnostic) (plain : s.loss = none) (total : s.undefined = none) :
    (node.leastCredits : Rat) ≤ sumOver (words (labels H s) t.n) (credit H s (node.taken ++ R)) := by
  have known (h x : Nat) : H.label h x ∈ labels H s := mem_labels.2 ⟨t.sane.label_lt .., by simp [total]⟩
  obtain ⟨U, subset, vertices, all⟩ := rest.represents.lift (s := s) (nodup_eraseDups (fits H (node.taken ++ R)))
    fun v mem => by
      obtain ⟨h, _, rfl⟩ := mem_fits.1 (List.mem_eraseDups.1 mem)
      exact ⟨List.mem_eraseDups.1 mem, List.forall_mem_map.2 fun x _ => known h x⟩
  have covers := covers_cells rest Nat.one_pos vertices subset false false
  let covering (v : List Nat) (radius : Nat) : Nat :=
    ∑ h ∈ U, if distance (H.says (node.taken ++ R) h) v < radius + 1 then 1 else 0
  have radii (v : List Nat) : ((∑ radius ∈ List.range t.n, (1 - covering v radius) : Nat) : Rat) ≤ credit H s (node.taken ++ R) v := by
    obtain ⟨g, row, eq⟩ := (credit_spec t.sane agnostic (node.taken ++ R) v).1
    obtain ⟨h, hh, same⟩ := List.mem_map.1 (all ▸ List.mem_eraseDups.2 (mem_fits.2 ⟨g, row, rfl⟩))
    rw [eq, pays_plain plain, ← same, Rat.natCast_le_natCast]
    suffices ∀ n, (∑ radius ∈ List.range n, (1 - covering v radius)) ≤ min n (distance (H.says (node.taken ++ R) h) v) from
      Nat.le_trans (this _) (Nat.min_le_right ..)
    intro n
    induction n with
    | zero => simp
    | succ n ih =>
      have : _ ≤ covering v n := le_sum hh _
      simp only [List.range_succ, sum_append, sum_cons, sum_nil]
      split at this <;> omega
  refine Rat.le_trans ?_ (sum_le_sum fun v _ => radii v)
  have size := rest.full agnostic
  have room : node.room = R.length := by rw [room]; omega
  rw [← cast_sum, Rat.natCast_le_natCast]
  conv => rhs; arg 1; rw [← size]
  simp only [sum_words_add, leastCredits, sum_map, room, t.label_eq]
  refine sum_le_sum fun v hv => ?_
  rw [sum_comm]
  refine sum_le_sum fun radius inside => Nat.sub_le_iff_le_add.2 ?_
  have each := sum_le_sum (l := words (labels H s) R.length) (f := fun _ => 1)
    (g := fun w => (1 - covering (v ++ w) radius) + covering (v ++ w) radius) (by omega)
  rw [sum_const, length_words, Nat.mul_one, sum_add] at each
  refine Nat.le_trans each (Nat.add_le_add_left ?_ _)
  simp only [covering]
  rw [sum_comm, covers.sum_cells]
  refine sum_le_sum fun cell mem => Nat.le_trans ?_ (Nat.mul_le_mul_right _ (covers.most cell mem))
  rw [← sum_const]
  refine sum_le_sum fun h hh => Nat.le_of_eq ?_
  have first : node.taken.map (H.label cell.first) = node.taken.map (H.label h) := List.map_congr_left
    (node.coding.faithful _ _ ((covers.first cell mem).trans (of_decide_eq_true (List.mem_filter.1 hh).2).symm))
  have ball := balls_spec (centre := R.map (H.label h)) (List.forall_mem_map.2 fun x _ => known h x) nodup_labels
    (n := t.n) (d := radius + 1 - distance (node.taken.map (H.label h)) v) (by have := List.mem_range.1 inside; omega)
  rw [List.length_map] at ball
  rw [first, ← ball]
  refine sum_congr fun w _ => ?_
  rw [Class.says, List.map_append, distance_append (by simp [(mem_words.1 hv).1])]
  split <;> split <;> omega

theorem bounds_of_covering (agnostic : s.agnostic) (plain : s.loss = none) (total : s.undefined = none)
    (unordered : s.style ≠ .ordered) (several : 1 < (labels H s).length) (low : node.coveringBound ≤ t.α) : node.Bounds := by
  intro R rest
  refine ((covering_bound t.sane agnostic plain several).mono (Rat.le_trans ?_ low)).keeps t.sane (t.allows.splits plain unordered)
  have more : (1 : Rat) < (labels H s).length := Rat.natCast_lt_natCast.2 several
  simp only [coveringBound, List.length_append, rest.full agnostic, wordMean, Rat.sub_eq_add_neg (t.n * _ : Rat)]
  refine Rat.add_le_add_left.2 (Rat.neg_le_neg ?_)
  exact Rat.mul_le_mul_of_nonneg_right (Rat.mul_le_mul_of_nonneg_right (leastCredits_le rest agnostic plain total)
    (Rat.le_of_lt (Rat.inv_pos.2 (Rat.pow_pos (Rat.natCast_pos.2 (by omega))))))
    (Rat.le_of_lt (Rat.inv_pos.2 ((Rat.lt_iff_sub_pos ..).1 more)))

end Node
end Oigsat
