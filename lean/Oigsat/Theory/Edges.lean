import Oigsat.Basic.Lists
/-!
# The edges at one position

Vertices with the same `key` form an edge, which has `k` heads. The *surplus* of a set counts the
members of its edges beyond `k`. A vertex is *crowded* if its edge has more than `k` of the set.
-/
namespace Oigsat
variable {ι ρ κ γ : Type} [DecidableEq κ] [DecidableEq γ] {k : Nat} {key : ι → κ} {U : List ι}

def surplus (k : Nat) (key : ι → κ) : List ι → Nat
  | [] => 0
  | v :: U => surplus k key U + if k ≤ U.countP (key · = key v) then 1 else 0

def crowded (k : Nat) (key : ι → κ) (U : List ι) (v : ι) : Bool := k < U.countP (key · = key v)

theorem surplus_eq {keys : List κ} (nodup : keys.Nodup) (covers : ∀ v ∈ U, key v ∈ keys) :
    surplus k key U = ∑ e ∈ keys, ((U.filter (key · = e)).length - k) := by
  induction U with
  | nil => simp [surplus]
  | cons v U ih =>
    simp only [List.mem_cons, forall_eq_or_imp] at covers
    rw [surplus, ih covers.2,
      ← sum_single nodup covers.1 fun e => if k ≤ U.countP (key · = e) then 1 else 0, ← sum_add]
    exact sum_congr fun e _ => by simp only [List.countP_eq_length_filter, List.filter_cons]; grind

theorem surplus_congr {other : ι → γ} (same : ∀ v ∈ U, ∀ w ∈ U, key v = key w ↔ other v = other w) :
    surplus k key U = surplus k other U := by
  induction U with
  | nil => rfl
  | cons v U ih =>
    rw [surplus, surplus, ih (by grind), List.countP_congr (q := (other · = other v)) (by grind)]

theorem surplus_map (f : ρ → ι) (U : List ρ) :
    surplus k key (U.map f) = surplus k (fun v => key (f v)) U := by
  induction U <;> simp [surplus, *, Function.comp_def]

theorem surplus_le_single (positive : 0 < k) : surplus k key U ≤ surplus 1 key U := by
  induction U <;> grind [surplus]

/-- If no edge leaves its part, the parts count apart. -/
theorem surplus_by_part {parts : List γ} (part : ι → γ) (nodup : parts.Nodup)
    (covers : ∀ v ∈ U, part v ∈ parts) (stays : ∀ v ∈ U, ∀ w ∈ U, key v = key w → part v = part w) :
    surplus k key U = ∑ c ∈ parts, surplus k key (U.filter (part · = c)) := by
  induction U with
  | nil => simp [surplus]
  | cons v U ih =>
    rw [surplus, ih (by grind) (by grind), ← sum_single nodup (covers v (by simp))
      fun _ => if k ≤ U.countP (key · = key v) then 1 else 0, ← sum_add]
    refine sum_congr fun c _ => ?_
    by_cases own : part v = c
    · have : (U.filter (part · = c)).countP (key · = key v) = U.countP (key · = key v) := by
        rw [List.countP_filter]; exact List.countP_congr (by grind)
      simp only [List.filter_cons, own, decide_true, if_true, surplus, this]
    · simp [own]

/-- What holds on each edge adds up. -/
theorem surplus_le {scale : Nat} {f : ι → Nat}
    (each : ∀ e, scale * ((U.filter (key · = e)).length - k) ≤ sumOver (U.filter (key · = e)) f) :
    scale * surplus k key U ≤ sumOver U f := by
  obtain ⟨keys, nodup, covers⟩ := exists_keys key U
  rw [surplus_eq nodup covers, sum_by_key key nodup covers f, mul_sum]
  exact sum_le_sum fun e _ => each e

/-- The members of an edge have different labels. -/
def Separates (key : ι → κ) (label : ι → γ) (U : List ι) : Prop :=
  U.Nodup ∧ ∀ v ∈ U, ∀ w ∈ U, key v = key w → label v = label w → v = w

omit [DecidableEq κ] [DecidableEq γ] in
theorem Separates.filter {label : ι → γ} (apart : Separates key label U) (p : ι → Bool) :
    Separates key label (U.filter p) :=
  ⟨nodup_filter p apart.1, by have := apart.2; grind⟩

omit [DecidableEq γ] in
theorem Separates.edge_le {label : ι → γ} (apart : Separates key label U) {used : List γ}
    (uses : ∀ v ∈ U, label v ∈ used) (e : κ) : (U.filter (key · = e)).length ≤ used.length :=
  length_le_of_injective label (nodup_filter _ apart.1) (by grind) (by have := apart.2; grind)

omit [DecidableEq γ] in
/-- Even splits: with `K` labels, the surplus is at most `(K - k) / K` of the vertices. -/
theorem surplus_even {label : ι → γ} (apart : Separates key label U) {used : List γ}
    (uses : ∀ v ∈ U, label v ∈ used) :
    used.length * surplus k key U ≤ U.length * (used.length - k) := by
  rw [← sum_const (l := U)]
  refine surplus_le (key := key) fun e => ?_
  have := Nat.mul_le_mul_right k (apart.edge_le uses e)
  rw [sum_const, Nat.mul_sub, Nat.mul_sub, Nat.mul_comm used.length]
  omega

/-- Sparse cells: the surplus is at most the vertices that lack `k` given labels. -/
theorem surplus_sparse {label : ι → γ} (apart : Separates key label U) {common : List γ}
    (few : common.length ≤ k) : surplus k key U ≤ U.countP (label · ∉ common) := by
  rw [countP_eq_sum, ← Nat.one_mul (surplus ..)]
  refine surplus_le fun e => ?_
  have inside := (apart.filter (label · ∈ common)).edge_le (used := common) (by simp) e
  have all := List.length_eq_countP_add_countP (label · ∈ common) (l := U.filter (key · = e))
  rw [← countP_eq_sum]
  simp only [List.countP_eq_length_filter, List.filter_filter, Bool.and_comm, decide_eq_true_eq] at *
  omega

theorem surplus_eq_zero (positive : 0 < k) (apart : Separates key (fun _ => ()) U) :
    surplus k key U = 0 := by
  simpa using surplus_sparse (k := k) apart (common := [()]) positive

/-- Shares of at most 1 that add up to at most `k` on each edge lose at least the surplus. -/
theorem surplus_le_losses {share : ι → Rat} (atMostOne : ∀ v, share v ≤ 1)
    (heads : ∀ e, sumOver (U.filter (key · = e)) share ≤ k) :
    (surplus k key U : Rat) ≤ ∑ v ∈ U, (1 - share v) := by
  obtain ⟨keys, nodup, covers⟩ := exists_keys key U
  rw [surplus_eq nodup covers, sum_by_key key nodup covers, cast_sum]
  refine sum_le_sum fun e _ => ?_
  by_cases few : (U.filter (key · = e)).length ≤ k
  · rw [Nat.sub_eq_zero_of_le few]
    exact sum_nonneg fun v _ => by have := atMostOne v; grind
  · obtain ⟨more, eq⟩ := Nat.exists_eq_add_of_le (Nat.le_of_not_le few)
    have := heads e
    simp only [sum_sub, sum_const_rat, eq, Nat.add_sub_cancel_left, Rat.natCast_add]
    grind

/-- An edge of `j > k` members has `j` crowded vertices. -/
theorem crowd_le {heads scale : Nat} (each : ∀ j, k < j → j ≤ scale * (j - heads)) :
    U.countP (crowded k key U) ≤ scale * surplus heads key U := by
  obtain ⟨keys, nodup, covers⟩ := exists_keys key U
  rw [surplus_eq nodup covers, countP_eq_sum, sum_by_key key nodup covers, mul_sum]
  refine sum_le_sum fun e _ => ?_
  rw [sum_congr (g := fun _ => if k < (U.filter (key · = e)).length then 1 else 0), sum_const]
  · have := each (U.filter (key · = e)).length
    grind
  · simp +contextual [crowded, List.countP_eq_length_filter]

theorem crowd_le_twice (positive : 0 < k) : U.countP (crowded k key U) ≤ 2 * surplus 1 key U :=
  crowd_le (by omega)

theorem crowd_le_surplus : U.countP (crowded k key U) ≤ (k + 1) * surplus k key U :=
  crowd_le fun j more => by
    have := Nat.mul_le_mul_left k (show 1 ≤ j - k by omega)
    rw [Nat.add_mul]
    omega

end Oigsat
