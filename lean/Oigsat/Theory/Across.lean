import Oigsat.Theory.Edges
/-! The edges at a taken point, each of which meets a cell at most once. -/
namespace Oigsat
variable {ι κ : Type} [DecidableEq κ] {k : Nat} {key : ι → κ} {cell : ι → Nat} {U : List ι}

/-- If `q` edges have a surplus, it is at most that of the first `q` layers of the cells. -/
theorem surplus_le_layers (apart : Separates key cell U) {cells : List Nat} (nodup : cells.Nodup)
    (covers : ∀ v ∈ U, cell v ∈ cells) :
    ∃ q, surplus k key U + k * q ≤ ∑ c ∈ cells, min (U.filter (cell · = c)).length q := by
  obtain ⟨keys, distinct, all⟩ := exists_keys key U
  let full := keys.filter fun e => k < (U.filter (key · = e)).length
  let W := U.filter (key · ∈ full)
  have total : surplus k key U + k * full.length = W.length := by
    rw [length_by_key (l := W) key (nodup_filter _ distinct) (keys := full) (by simp [W]), surplus_eq distinct all,
      Nat.mul_comm, ← sum_const, sum_filter, sum_filter, ← sum_add]
    refine sum_congr fun e mem => ?_
    split
    next more =>
      have : W.filter (key · = e) = U.filter (key · = e) := by
        rw [List.filter_filter]
        exact List.filter_congr fun v _ => by by_cases own : key v = e <;> simp_all [full]
      grind
    next => grind
  refine ⟨full.length, ?_⟩
  rw [total, length_by_key (l := W) cell nodup fun v hv => covers v (List.mem_filter.1 hv).1]
  refine sum_le_sum fun c _ => Nat.le_min.2 ⟨(List.filter_sublist.filter _).length_le, ?_⟩
  refine length_le_of_injective key (nodup_filter _ (nodup_filter _ apart.1)) (by simp +contextual [W]) ?_
  simp only [W, List.mem_filter, decide_eq_true_eq]
  exact fun v a w b edge => apart.2 v a.1.1 w b.1.1 edge (a.2.trans b.2.symm)

/-- Each crowded vertex of a cell has `k` neighbours of its own, which are in other cells. -/
theorem crowd_le_others (apart : Separates key cell U) (c : Nat) (beside : ι → Bool)
    (neighbours : ∀ v ∈ U, ∀ w ∈ U, cell v = c → key w = key v → cell w ≠ c → beside w) :
    (U.filter (cell · = c)).countP (crowded k key U) * k ≤ (U.filter beside).length := by
  obtain ⟨keys, distinct, all⟩ := exists_keys key U
  let crowd := (U.filter (cell · = c)).filter (crowded k key U)
  have mem {v : ι} (hv : v ∈ crowd) : v ∈ U ∧ cell v = c ∧ crowded k key U v := by
    simp only [crowd, List.mem_filter] at hv; grind
  have own : (crowd.map key).Nodup := nodup_map (nodup_filter _ (nodup_filter _ apart.1))
    fun v a w b edge => apart.2 v (mem a).1 w (mem b).1 edge ((mem a).2.1.trans (mem b).2.1.symm)
  rw [length_by_key (l := U.filter beside) key distinct (by grind), List.countP_eq_length_filter, ← sum_const]
  refine Nat.le_trans ?_ (sum_le_of_subset own (List.forall_mem_map.2 fun v hv => all v (mem hv).1) (by simp))
  rw [sum_map]
  refine sum_le_sum fun v hv => ?_
  obtain ⟨inside, here, more⟩ := mem hv
  have : (U.filter (key · = key v)).length ≤ (v :: (U.filter beside).filter (key · = key v)).length :=
    (nodup_filter _ apart.1).length_le_of_subset fun w hw => by
      have := apart.2 w
      have := neighbours v inside w
      grind
  rw [crowded, List.countP_eq_length_filter] at more
  grind

end Oigsat
