import Oigsat.Search.Cells
import Oigsat.Theory.Across
/-! The peeling of cells: a core with margins above `α` has none of the sizes that a round rules out. -/
namespace Oigsat
variable {H : Class} {s : Setting} {t : Search H s}

def quickHarper (u : Nat) : Nat := if u = 0 then 0 else 2 * quickHarper (u / 2) + u / 2 + u % 2 * ones (u / 2)

theorem quickHarper_eq (u : Nat) : quickHarper u = harper u := by
  fun_induction quickHarper u with
  | case1 => rfl
  | case2 u _ ih =>
    rw [ih, harper_halves u]
    rcases Nat.mod_two_eq_zero_or_one u with parity | parity
    · rw [show (u + 1) / 2 = u / 2 by omega, parity]; omega
    · rw [show (u + 1) / 2 = u / 2 + 1 by omega, harper, parity]; omega

@[specialize] def lastWith (test : Nat → Bool) : Nat → Nat
  | 0 => 0
  | u + 1 => if test (u + 1) then u + 1 else lastWith test u

theorem le_lastWith {test : Nat → Bool} {u most : Nat} (passes : test u) (le : u ≤ most) : u ≤ lastWith test most := by
  induction most with
  | zero => exact le
  | succ most ih =>
    rw [lastWith]
    split
    · exact le
    · exact ih (Nat.le_of_lt_succ (Nat.lt_of_le_of_ne le fun eq => by simp_all))

namespace Node
variable (node : Node t)

/-- How many of a cell's vertices can be crowded along this edge. -/
def beside (k : Nat) (cell : Cell) (edge : List Cell) : Nat :=
  if edge.length ≤ k then 0 else (∑ other ∈ edge.filter (·.code ≠ cell.code), other.most) / k

def peel (cells : List Cell) : List Cell :=
  let (k, margin) := (s.listSize, t.α.floor.toNat + 1)
  let more := node.labelCounts.countP (k < ·)
  let sides := node.coding.places.map fun place => (place, buckets (edgeKey t.toContext place) cells)
  cells.map fun cell =>
    let others := sides.map fun side =>
      beside k cell (side.2.lookup (edgeKey t.toContext side.1 cell))
    { cell with most := cell.most |> lastWith fun u =>
      margin * u ≤ (∑ other ∈ others, min u other) + min (min (2 * quickHarper u) ((k + 1) * cell.inner)) (more * u) }

def peels : Nat → List Cell → Bool
  | 0, _ => false
  | fuel + 1, cells => cells.all (·.most = 0) ||
    let fewer := node.peel cells
    sumOver fewer (·.most) < sumOver cells (·.most) && peels fuel fewer

variable {node} {R U : List Nat} {cells : List Cell} {cell : Cell}

theorem Covers.crowd_across {k : Nat} (covers : node.Covers k R U cells) (positive : 0 < k) (inside : cell ∈ cells)
    {place : Nat × Nat} (mem : place ∈ node.coding.places) :
    (node.part U cell.code).countP (crowded k (H.off (node.taken ++ R) place.1) U) ≤
      beside k cell (cells.filter (edgeKey t.toContext place · = edgeKey t.toContext place cell)) := by
  have apart := covers.separates (node.coding.point_mem mem)
  have neighbour {h g} (own : node.code h = cell.code) (hg : g ∈ U)
      (edge : H.off (node.taken ++ R) place.1 g = H.off (node.taken ++ R) place.1 h) :
      ∃ other ∈ cells.filter (edgeKey t.toContext place · = edgeKey t.toContext place cell), other.code = node.code g := by
    obtain ⟨other, found, code⟩ := List.mem_map.1 (covers.has g hg)
    refine ⟨other, List.mem_filter.2 ⟨found, decide_eq_true ?_⟩, code⟩
    rw [covers.edgeKey_eq mem found code.symm, covers.edgeKey_eq mem inside own, rowKey_eq mem edge]
  have sublist : (cells.filter (edgeKey t.toContext place · = edgeKey t.toContext place cell)).Sublist cells := List.filter_sublist
  generalize cells.filter _ = edge at neighbour sublist
  rw [beside]
  split
  next few =>
    refine Nat.le_of_eq (List.countP_eq_zero.2 fun h hh crowd => Nat.not_le.2 (of_decide_eq_true crowd) (Nat.le_trans ?_ few))
    rw [List.countP_eq_length_filter, ← List.length_map (as := edge) (·.code)]
    refine length_le_of_injective node.code (nodup_filter _ apart.1) (fun g hg => ?_) fun a ha b hb => ?_
    · exact List.mem_map.2 (neighbour (of_decide_eq_true (List.mem_filter.1 hh).2) (List.mem_filter.1 hg).1
        (of_decide_eq_true (List.mem_filter.1 hg).2))
    · simp only [List.mem_filter, decide_eq_true_eq] at ha hb
      exact apart.2 a ha.1 b hb.1 (ha.2.trans hb.2.symm)
  next =>
    let others := edge.filter (·.code ≠ cell.code)
    have sublist : others.Sublist cells := List.filter_sublist.trans sublist
    refine (Nat.le_div_iff_mul_le positive).2 (Nat.le_trans
      (crowd_le_others apart cell.code (node.code · ∈ others.map (·.code)) fun h _ g hg own same differs => ?_) ?_)
    · obtain ⟨other, found, code⟩ := neighbour own hg same
      exact decide_eq_true (List.mem_map.2 ⟨other, List.mem_filter.2 ⟨found, decide_eq_true (code ▸ differs)⟩, code⟩)
    · rw [length_by_key node.code (covers.nodup.sublist (sublist.map _)) fun g hg => of_decide_eq_true (List.mem_filter.1 hg).2, sum_map]
      exact sum_le_sum fun other found =>
        Nat.le_trans (List.filter_sublist.filter _).length_le (covers.most other (sublist.subset found))

theorem Covers.crowd_within {k : Nat} (covers : node.Covers k R U cells) (rest : node.Rest R) (positive : 0 < k) (inside : cell ∈ cells) :
    let u := (node.part U cell.code).length
    (∑ x ∈ R, (node.part U cell.code).countP (crowded k (H.off (node.taken ++ R) x) U)) ≤
      min (min (2 * harper u) ((k + 1) * cell.inner)) (node.labelCounts.countP (k < ·) * u) := by
  have own : ∀ x ∈ R, (node.part U cell.code).countP (crowded k (H.off (node.taken ++ R) x) U) =
      (node.part U cell.code).countP (crowded k (H.off (node.taken ++ R) x) (node.part U cell.code)) := by
    refine fun x mem => List.countP_congr fun h hh => ?_
    have code := of_decide_eq_true (List.mem_filter.1 hh).2
    simp only [crowded, part, List.countP_filter]
    rw [List.countP_congr (q := fun g => H.off (node.taken ++ R) x g = H.off (node.taken ++ R) x h && node.code g = cell.code)
      fun g _ => by simpa using fun edge => (code_eq mem edge).trans code]
  refine Nat.le_min.2 ⟨sum_congr own ▸ Nat.le_min.2 ⟨?_, ?_⟩, ?_⟩
  · exact Nat.le_trans (mul_sum (l := R) 2 _ ▸ sum_le_sum fun x _ => crowd_le_twice positive)
      (Nat.mul_le_mul_left 2 (within_le_harper (covers.vertices.filter _) Nat.one_pos))
  · exact Nat.le_trans (mul_sum (l := R) (k + 1) _ ▸ sum_le_sum fun x _ => crowd_le_surplus)
      (Nat.mul_le_mul_left _ (covers.inner cell inside))
  · rw [← sum_margins, Nat.mul_comm, ← sum_const]
    exact sum_le_sum fun h _ => margin_le_points rest.further covers.vertices positive h

theorem Covers.peel (covers : node.Covers s.listSize R U cells) (rest : node.Rest R)
    (core : ∀ h ∈ U, t.α.floor.toNat < (node.taken ++ R).countP fun x => crowded s.listSize (H.off (node.taken ++ R) x) U h) :
    node.Covers s.listSize R U (node.peel cells) := by
  have codes : (node.peel cells).map (·.code) = cells.map (·.code) := by simp [Node.peel]
  refine ⟨covers.vertices, codes ▸ covers.nodup, codes ▸ covers.has, List.forall_mem_map.2 covers.first,
    List.forall_mem_map.2 fun cell inside => le_lastWith (decide_eq_true ?_) (covers.most cell inside),
    List.forall_mem_map.2 covers.inner⟩
  have margins := sum_le_sum (l := node.part U cell.code) fun h hh => Nat.succ_le_of_lt (core h (List.mem_filter.1 hh).1)
  rw [sum_const, sum_margins, sum_append, Nat.mul_comm] at margins
  refine Nat.le_trans margins (Nat.add_le_add ?_ (quickHarper_eq _ ▸ covers.crowd_within rest t.sane.listSize inside))
  conv => lhs; arg 1; rw [← node.coding.points]
  simp only [sum_map, lookup_buckets]
  exact sum_le_sum fun place mem => Nat.le_min.2 ⟨List.countP_le_length, covers.crowd_across t.sane.listSize inside mem⟩

theorem peeling_of_cells {fuel : Nat} {sparse : Bool} (realizable : s.agnostic = false) (ordered : s.style = .ordered)
    (peels : node.peels fuel (node.cells s.listSize true sparse)) : node.Bounds := by
  intro R rest
  refine (coreless_of_rows realizable rest.represents fun U subset vertices some => ?_).keeps t.sane ordered
  refine Classical.byContradiction fun none => ?_
  have core (h) (hh : h ∈ U) :
      t.α.floor.toNat < (node.taken ++ R).countP fun x => crowded s.listSize (H.off (node.taken ++ R) x) U h := by
    refine (Int.toNat_lt (Rat.le_floor_iff.2 t.allows.1)).2 (Rat.floor_lt_iff.2 (Rat.not_le.1 fun low => none ⟨h, hh, low⟩))
  have covers := covers_cells rest t.sane.listSize vertices subset true sparse
  generalize node.cells _ _ _ = cells at covers peels
  induction fuel generalizing cells with
  | zero => cases peels
  | succ fuel ih =>
    simp only [Node.peels, Bool.or_eq_true, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq] at peels
    rcases peels with empty | ⟨_, peels⟩
    · obtain ⟨h, hh⟩ := List.exists_mem_of_ne_nil _ some
      obtain ⟨cell, inside, code⟩ := List.mem_map.1 (covers.has h hh)
      exact Nat.not_lt.2 (empty cell inside ▸ covers.most cell inside)
        (List.length_filter_pos_iff.2 ⟨h, hh, decide_eq_true code.symm⟩)
    · exact ih _ (covers.peel rest core) peels

end Node
end Oigsat
