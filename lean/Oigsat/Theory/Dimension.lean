import Oigsat.Theory.Rows
import Oigsat.Theory.Shifting
/-! The VC bound and the bound on halves, for two labels at each point. -/
namespace Oigsat
open Shifting
variable (H : Class)

def Class.bit (h x : Nat) : Bool := H.label h x = H.label 0 x

def Binary (S : List Nat) : Prop :=
  ∀ x ∈ S, ∀ h < H.rows.length, ∀ g < H.rows.length, H.bit h x = H.bit g x → H.label h x = H.label g x

/-- The rows shatter no more than `d` of the points. -/
def VcAtMost (rows : Nat → Prop) (points : List Nat) (d : Nat) : Prop :=
  ∀ Q : List Nat, Q.Nodup → Q ⊆ points → (∀ pattern : Nat → Bool, ∃ h, rows h ∧ ∀ x ∈ Q, H.bit h x = pattern x) → Q.length ≤ d

variable {H} {s : Setting} {S P U points : List Nat} {rows : Nat → Prop} {d n : Nat}

/-- The edges at the points `P`, of vertices that agree on all others. -/
theorem vc_bound (vertices : Vertices H s S U) (binary : Binary H S) (nodup : P.Nodup) (part : P ⊆ S) (few : P.length ≤ n)
    (agree : ∀ h ∈ U, ∀ g ∈ U, ∀ x ∈ S, x ∉ P → H.bit h x = H.bit g x)
    (dimension : VcAtMost H rows points d) (known : P ⊆ points) (among : ∀ h ∈ U, rows h) :
    ((∑ x ∈ P, surplus 1 (H.off S x) U : Nat) : Rat) ≤ U.length * ballDensity n d := by
  let word (h : Nat) := P.map fun x => (H.bit h x).toNat
  let F : Family := (· ∈ U.map word)
  have injective (h) (a : h ∈ U) (g) (b : g ∈ U) (eq : word h = word g) : h = g := by
    refine vertices.apart h a g b fun x mem => binary x mem h (vertices.row h a) g (vertices.row g b) ?_
    by_cases inside : x ∈ P
    · have := List.map_inj_left.1 eq x inside
      revert this; cases H.bit h x <;> cases H.bit g x <;> simp
    · exact agree h a g b x mem inside
  have counted (G : Family) : size P.length G = ((words [0, 1] P.length).filter G).length := by
    rw [← List.countP_eq_length_filter, countP_eq_sum]; exact sum_congr fun v _ => by cases G v <;> rfl
  have isWord (h : Nat) : word h ∈ words [0, 1] P.length :=
    mem_words.2 ⟨by simp [word], List.forall_mem_map.2 fun x _ => by cases H.bit h x <;> simp⟩
  have sized : size P.length F = U.length := by
    rw [counted, ← List.length_map (as := U) word]
    refine ((List.perm_ext_iff_of_nodup (nodup_filter _ (nodup_words (letters := [0, 1]) (by simp) P.length)) (nodup_map vertices.nodup injective)).2
      fun v => ?_).length_eq
    simp only [List.mem_filter, F, decide_eq_true_eq, and_iff_right_iff_imp]
    exact fun mem => have ⟨h, _, eq⟩ := List.mem_map.1 mem; eq ▸ isWord h
  have edges (i : Nat) (inside : i < P.length) : surplus 1 (H.off S (P.getD i 0)) U ≤ size P.length (upper F i) := by
    refine Nat.le_trans (m := U.countP fun h => upper F i (word h)) ?_ ?_
    · rw [← Nat.one_mul (surplus ..), countP_eq_sum]
      refine surplus_le fun e => ?_
      have mem := part (getD_mem inside 0)
      have apart : Separates (H.off S (P.getD i 0)) (H.bit · (P.getD i 0)) U := ⟨vertices.nodup, fun h a g b edge bit =>
        (vertices.separates _).2 h a g b edge (binary _ mem h (vertices.row h a) g (vertices.row g b) bit)⟩
      by_cases has : ∀ b, ∃ h ∈ U, H.off S (P.getD i 0) h = e ∧ H.bit h (P.getD i 0) = b
      · obtain ⟨h, a, one, high⟩ := has true
        obtain ⟨g, b, two, low⟩ := has false
        have := apart.edge_le (used := [true, false]) (by simp) e
        have lowered : (word h).set i 0 = word g := by
          refine ext_getD (by simp [word]) fun j hj => ?_
          have within : j < P.length := by simpa [word] using hj
          by_cases own : i = j
          · subst own; rw [getD_map _ inside 0, low]; simp [word, inside]
          · rw [show ((word h).set i 0).getD j 0 = (word h).getD j 0 by simp [own], getD_map _ within 0, getD_map _ within 0,
              Class.bit, Class.bit, label_eq_of_off (one.trans two.symm) (part (getD_mem within 0))
                fun eq => own ((List.getD_inj within inside nodup).1 eq).symm]
        have top : upper F i (word h) := by
          simp only [upper, lowered, F, List.mem_map_of_mem a, List.mem_map_of_mem b, decide_true, Bool.and_true, decide_eq_true_eq]
          rw [getD_map _ inside 0, high]; rfl
        refine Nat.le_trans ?_ (le_sum (List.mem_filter.2 ⟨a, decide_eq_true one⟩) _)
        simp only [top, if_true, List.length_cons, List.length_nil] at this ⊢
        omega
      · obtain ⟨b, none⟩ := Classical.not_forall.1 has
        have := length_le_one (nodup_filter (H.off S (P.getD i 0) · = e) vertices.nodup) fun h a g c => by
          simp only [List.mem_filter, decide_eq_true_eq] at a c
          exact apart.2 h a.1 g c.1 (a.2.trans c.2.symm)
            ((Bool.eq_not_of_ne fun eq => none ⟨h, a.1, a.2, eq⟩).trans (Bool.eq_not_of_ne fun eq => none ⟨g, c.1, c.2, eq⟩).symm)
        omega
    · rw [counted, List.countP_eq_length_filter]
      exact length_le_of_injective word (nodup_filter _ vertices.nodup)
        (fun h hh => List.mem_filter.2 ⟨isWord h, (List.mem_filter.1 hh).2⟩)
        fun h a g b => injective h (List.mem_filter.1 a).1 g (List.mem_filter.1 b).1
  rw [← sum_positions P, ← sized, ← length_levels]
  refine Rat.le_trans (Rat.natCast_le_natCast.2 (Nat.le_trans (sum_le_sum fun i hi => edges i (List.mem_range.1 hi))
    (edges_le_levels ..))) (mean_level_le (fun j mem => ?_)
      fun j => Nat.le_trans (levels_thin_out ..) (Nat.mul_le_mul_right _ few))
  obtain ⟨Q, sublist, rfl, shatters⟩ := shatters_of_level mem
  refine Nat.le_min.2 ⟨dimension Q (nodup.sublist sublist) (sublist.subset.trans known) fun pattern => ?_,
    Nat.le_trans sublist.length_le few⟩
  obtain ⟨v, has, agrees⟩ := shatters pattern
  obtain ⟨h, hh, rfl⟩ := List.mem_map.1 (of_decide_eq_true has)
  refine ⟨h, among h hh, fun x hx => ?_⟩
  obtain ⟨z, _, eq⟩ := List.mem_map.1 (List.map_prod_left_eq_zip ▸ agrees x hx)
  obtain ⟨rfl, same⟩ := Prod.mk.inj eq
  revert same; cases H.bit h z <;> cases pattern z <;> simp

/-- What the bound on halves gives on `m` points. -/
def halvesDensity (m d : Nat) : Rat := if m ≤ 1 then 1 / 2 else ballDensity (m - 1) d * m / (m - 1 : Nat)

/-- Each edge among `m` points lies within a half at `m - 1` of them. -/
theorem halves_bound (vertices : Vertices H s S U) (binary : Binary H S) (nodup : S.Nodup) (known : S ⊆ points)
    (dimension : ∀ x ∈ S, ∀ b, VcAtMost H (fun h => h < H.rows.length ∧ H.bit h x = b) points d) :
    ((∑ x ∈ S, surplus 1 (H.off S x) U : Nat) : Rat) ≤ U.length * halvesDensity S.length d := by
  rw [halvesDensity]
  split
  next few =>
    rw [Rat.div_def, Rat.one_mul, ← Rat.div_def]
    refine le_div_of_mul_le (by decide) ?_
    suffices (∑ x ∈ S, surplus 1 (H.off S x) U) * 2 ≤ U.length by exact_mod_cast this
    match S, few with
    | [], _ => simp
    | [x], _ =>
      simpa [Nat.mul_comm] using surplus_even (k := 1) (key := H.off [x] x) (label := (H.bit · x)) (used := [true, false])
        ⟨vertices.nodup, fun h a g b edge bit => (vertices.separates x).2 h a g b edge
          (binary x (.head _) h (vertices.row h a) g (vertices.row g b) bit)⟩ (by simp)
  next several =>
    have each (x) (mem : x ∈ S) : ((∑ z ∈ S.erase x, surplus 1 (H.off S z) U : Nat) : Rat) ≤ U.length * ballDensity (S.length - 1) d := by
      have stays (z) (other : z ∈ S.erase x) := surplus_by_part (k := 1) (key := H.off S z) (U := U) (parts := [true, false]) (H.bit · x)
        (by simp) (by simp) fun h _ g _ edge => by
          simp only [Class.bit, label_eq_of_off edge mem (nodup.mem_erase_iff.1 other).1.symm]
      rw [sum_congr stays, sum_comm, length_by_key (l := U) (keys := [true, false]) (H.bit · x) (by simp) (by simp),
        cast_sum, cast_sum, Rat.mul_comm, mul_sum]
      refine sum_le_sum fun b _ => Rat.mul_comm .. ▸ vc_bound (vertices.filter _) binary (nodup.erase x) List.erase_subset
        (by simp [mem]) (fun h one g two z hz outside => ?_) (dimension x mem b) (List.erase_subset.trans known)
        fun h hh => ⟨vertices.row h (List.mem_filter.1 hh).1, of_decide_eq_true (List.mem_filter.1 hh).2⟩
      obtain rfl : z = x := Classical.byContradiction fun other => outside ((List.mem_erase_of_ne other).2 hz)
      exact (of_decide_eq_true (List.mem_filter.1 one).2).trans (of_decide_eq_true (List.mem_filter.1 two).2).symm
    have total := sum_le_sum each
    have twice : (∑ x ∈ S, ∑ z ∈ S.erase x, surplus 1 (H.off S z) U) = (∑ x ∈ S, surplus 1 (H.off S x) U) * (S.length - 1) := by
      have := sum_congr (l := S) fun x mem => (sum_perm (fun z => surplus 1 (H.off S z) U) (List.perm_cons_erase mem)).trans (sum_cons ..)
      rw [sum_add, sum_const] at this
      rw [Nat.mul_sub, Nat.mul_comm _ S.length]
      omega
    rw [← cast_sum, twice, sum_const_rat, Rat.natCast_mul] at total
    rw [Rat.div_def, ← Rat.mul_assoc, ← Rat.div_def]
    exact le_div_of_mul_le (Rat.natCast_pos.2 (by omega)) (Rat.le_trans total (le_of_eq (by ac_rfl)))

end Oigsat
