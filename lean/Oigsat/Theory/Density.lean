import Oigsat.Theory.Edges
import Oigsat.Theory.Hall
import Oigsat.Theory.Setting
/-! Without a loss, `α` suffices for randomized learners just if no set of truths is denser than
`α`. If it is whole, it then suffices for deterministic ones. -/
namespace Oigsat
variable (H : Class) (s : Setting) (S : List Nat)

/-- A learner, by the chance that it is right on each truth at each position. -/
structure Shares (share : Nat → List Nat → Rat) : Prop where
  chance : ∀ i v, 0 ≤ share i v ∧ share i v ≤ 1
  heads : ∀ i < S.length, ∀ seen, ∀ U : List (List Nat), U.Nodup →
    (∀ v ∈ U, Possible H s S v ∧ v.eraseIdx i = seen) → sumOver U (share i) ≤ s.listSize

abbrev SharesKeep (α : Rat) (share : Nat → List Nat → Rat) : Prop :=
  Shares H s S share ∧ ∀ v, Possible H s S v → (∑ i ∈ List.range S.length, (1 - share i v)) ≤ α + credit H s S v

def Shared (α : Rat) : Prop := ∃ share, SharesKeep H s S α share

def excess (U : List (List Nat)) : Nat := ∑ i ∈ List.range S.length, surplus s.listSize (·.eraseIdx i) U

def Sparse (α : Rat) : Prop :=
  ∀ U : List (List Nat), U.Nodup → (∀ v ∈ U, Possible H s S v) →
    (excess s S U : Rat) ≤ ∑ v ∈ U, (α + credit H s S v)

variable {H s S} {α : Rat} {share : Nat → List Nat → Rat} {learner : Learner}

theorem error_plain (plain : s.loss = none) {v : List Nat} (possible : Possible H s S v) :
    error H s learner v = ∑ i ∈ List.range S.length, (1 - learner i (v.eraseIdx i) (v.getD i 0)) := by
  simp [error, risk, plain, possible.1]

theorem error_shares (plain : s.loss = none) {v : List Nat} (possible : Possible H s S v) {share : Nat → Rat}
    (agrees : ∀ i < S.length, learner i (v.eraseIdx i) (v.getD i 0) = share i) :
    error H s learner v = ∑ i ∈ List.range S.length, (1 - share i) :=
  (error_plain plain possible).trans (sum_congr fun i hi => by rw [agrees i (List.mem_range.1 hi)])

/-- The truths on one edge have different labels. -/
theorem sum_edge_le {i : Nat} (inside : i < S.length) {seen : List Nat} {U : List (List Nat)}
    (nodup : U.Nodup) (edge : ∀ v ∈ U, Possible H s S v ∧ v.eraseIdx i = seen) {f : Nat → Rat}
    (nonneg : ∀ y ∈ labels H s, 0 ≤ f y) : (∑ v ∈ U, f (v.getD i 0)) ≤ sumOver (labels H s) f := by
  rw [← sum_map (fun v : List Nat => v.getD i 0) f]
  refine sum_le_of_subset (nodup_map nodup fun v hv w hw => ?_) (fun y hy => ?_) nonneg
  · exact eq_of_eraseIdx (by grind) (by grind)
  · obtain ⟨v, hv, rfl⟩ := List.mem_map.1 hy
    exact (edge v hv).1.label_mem inside

theorem shares_of_learner (guess : ∀ i seen, IsGuess H s (learner i seen)) :
    Shares H s S fun i v => learner i (v.eraseIdx i) (v.getD i 0) where
  chance i v := (guess ..).1 _
  heads i inside seen U nodup edge := by
    rw [sum_congr (g := fun v => learner i seen (v.getD i 0)) fun v hv => by rw [(edge v hv).2]]
    exact Rat.le_trans (sum_edge_le inside nodup edge fun y _ => ((guess ..).1 y).1) (guess ..).2.1

theorem Shares.exists_learner (shares : Shares H s S share) (plain : s.loss = none) :
    ∃ learner : Learner, (∀ i seen, IsGuess H s (learner i seen)) ∧
      (∀ i seen y, learner i seen y = 0 ∨ ∃ v, learner i seen y = share i v) ∧
      ∀ v, Possible H s S v → ∀ i < S.length, learner i (v.eraseIdx i) (v.getD i 0) = share i v := by
  let fitting (i : Nat) (seen : List Nat) (y : Nat) : Bool :=
    i < S.length ∧ i ≤ seen.length ∧ Possible H s S (seen.insertIdx i y)
  refine ⟨fun i seen y => if fitting i seen y then share i (seen.insertIdx i y) else 0,
    fun i seen => ⟨fun y => ?_, ?_, by simp [plain]⟩, by grind, fun v possible i inside => ?_⟩
  · have := shares.chance i (seen.insertIdx i y)
    grind
  · by_cases inside : i < S.length
    · rw [← sum_filter, ← sum_map (seen.insertIdx i ·) (share i)]
      refine shares.heads i inside seen _ (nodup_map (nodup_filter _ nodup_labels) ?_) ?_
      · intro y hy z _ eq
        have := congrArg (·[i]?) eq
        grind
      · simp only [List.mem_map, List.mem_filter]
        rintro _ ⟨y, ⟨_, fit⟩, rfl⟩
        exact ⟨(of_decide_eq_true fit).2.2, List.eraseIdx_insertIdx_self ..⟩
    · simpa [fitting, inside] using Rat.natCast_nonneg
  · have back := insertIdx_eraseIdx (possible.1 ▸ inside) (v.getD i 0)
    rw [set_getD] at back
    simp only [fitting, back]
    exact if_pos (decide_eq_true ⟨inside, by grind, possible⟩)

theorem Shared.sparse (shared : Shared H s S α) : Sparse H s S α := by
  obtain ⟨share, shares, bound⟩ := shared
  intro U nodup possible
  refine Rat.le_trans ?_ (sum_le_sum fun v hv => bound v (possible v hv))
  rw [excess, cast_sum, sum_comm]
  refine sum_le_sum fun i hi => surplus_le_losses (fun v => (shares.chance i v).2) fun seen => ?_
  exact shares.heads i (by simpa using hi) seen _ (nodup_filter _ nodup) (by grind)

/-- The dense set: all but `listSize` of an edge's members lose it. -/
theorem Keeps.sparse (keeps : Keeps H s S α) (plain : s.loss = none) : Sparse H s S α := by
  obtain ⟨learner, guess, _, bound⟩ := keeps
  exact Shared.sparse ⟨_, shares_of_learner guess, fun v possible => error_plain plain possible ▸ bound v possible⟩

/-- Hall's theorem gives shares in whole numbers of `1 / unit`. -/
theorem exists_gifts {V : List (List Nat)} (nodup : V.Nodup) (unit : Nat) (spare : List Nat → Nat)
    (sparse : ∀ U, unit * excess s S (V.filter U) ≤ sumOver (V.filter U) spare) :
    ∃ gift : Nat → List Nat → Nat, (∀ i v, gift i v ≤ unit) ∧
      (∀ i < S.length, ∀ seen, sumOver (V.filter (·.eraseIdx i = seen)) (gift i) ≤ s.listSize * unit) ∧
      ∀ v ∈ V, S.length * unit ≤ (∑ i ∈ List.range S.length, gift i v) + spare v := by
  let keys (i : Nat) := (V.map (·.eraseIdx i)).eraseDups
  have covers (i : Nat) : ∀ v ∈ V, v.eraseIdx i ∈ keys i := fun v hv => by simpa [keys] using ⟨v, hv, rfl⟩
  let E := (List.range S.length).flatMap fun i => (keys i).map fun seen => (i, seen)
  have edges : E.Nodup := List.pairwise_flatMap.2 ⟨fun i _ => nodup_map (nodup_eraseDups _) (by simp),
    List.nodup_range.imp (by grind)⟩
  let cap (e : Nat × List Nat) (v : List Nat) := if v.eraseIdx e.1 = e.2 then unit else 0
  have condition : Hall.Condition V E (s.listSize * unit) (S.length * unit) spare cap := by
    intro U
    have sized (i : Nat) (seen : List Nat) :
        Hall.weight V U (cap (i, seen)) = ((V.filter U).filter (·.eraseIdx i = seen)).length * unit := by
      rw [← sum_const, sum_filter, sum_filter]
      simp [Hall.weight, cap]
    have : Hall.offer V E (s.listSize * unit) cap U + unit * excess s S (V.filter U) =
        ∑ _i ∈ List.range S.length, (V.filter U).length * unit := by
      simp only [Hall.offer, E, sum_flatMap, sum_map, excess, mul_sum, ← sum_add, sized]
      refine sum_congr fun i _ => ?_
      have within : ∀ v ∈ V.filter U, v.eraseIdx i ∈ keys i := fun v hv => covers i v (by grind)
      rw [surplus_eq (nodup_eraseDups _) within, ← sum_const, sum_by_key _ (nodup_eraseDups _) within,
        mul_sum, ← sum_add]
      exact sum_congr fun seen _ => by rw [sum_const, Nat.mul_comm unit, Nat.sub_mul]; omega
    have less := sparse U
    simp only [Hall.weight, ← sum_filter, sum_const, List.length_range] at this ⊢
    grind
  obtain ⟨gift, capped, supply, need⟩ := Hall.hall nodup edges condition
  refine ⟨fun i v => gift (i, v.eraseIdx i) v, fun i v => by simpa [cap] using capped (i, v.eraseIdx i) v,
    fun i inside seen => ?_, fun v hv => Nat.le_trans (need v hv) (Nat.add_le_add_right ?_ _)⟩
  · by_cases mem : seen ∈ keys i
    · rw [sum_filter]
      exact Nat.le_trans (sum_le_sum (by grind)) (supply (i, seen) (by simpa [E] using ⟨inside, mem⟩))
    · rw [List.filter_eq_nil_iff.2 (by have := covers i; grind)]
      simp
  · simp only [E, sum_flatMap, sum_map]
    refine sum_le_sum fun i _ => ?_
    rw [← sum_single (nodup_eraseDups _) (covers i v hv) fun seen => gift (i, seen) v]
    exact sum_le_sum fun seen _ => by have := capped (i, seen) v; grind

theorem div_le_of_le_mul {a b c : Rat} (positive : 0 < b) (le : a ≤ c * b) : a / b ≤ c :=
  Rat.not_lt.1 fun lt => Rat.not_lt.2 le ((Rat.lt_div_iff positive).1 lt)

theorem le_div_of_mul_le {a b c : Rat} (positive : 0 < b) (le : c * b ≤ a) : c ≤ a / b :=
  Rat.not_lt.1 fun lt => Rat.not_lt.2 le ((Rat.div_lt_iff positive).1 lt)

theorem fraction_chance {a unit : Nat} (positive : 0 < unit) (le : a ≤ unit) :
    0 ≤ (a / unit : Rat) ∧ (a / unit : Rat) ≤ 1 :=
  ⟨le_div_of_mul_le (Rat.natCast_pos.2 positive) (by simpa using Rat.natCast_nonneg),
    div_le_of_le_mul (Rat.natCast_pos.2 positive) (by simpa using Rat.natCast_le_natCast.2 le)⟩

theorem exists_numerator (nonneg : 0 ≤ α) : ∃ a : Nat, α * α.den = a := by
  refine ⟨α.num.toNat, ?_⟩
  have : (α.den : Rat) ≠ 0 := by simpa using α.den_nz
  have eq := Rat.mkRat_eq_div α.num α.den
  rw [Rat.mkRat_self] at eq
  rw [← Rat.intCast_natCast α.num.toNat, Int.toNat_of_nonneg (Rat.num_nonneg.2 nonneg)]
  grind

/-- Whether density decides that `α` suffices. -/
def Setting.Splits (s : Setting) (α : Rat) : Prop :=
  s.loss = none ∧ s.style ≠ .ordered ∧ 0 ≤ α ∧ (s.style = .deterministic → α.den = 1)

theorem Sparse.keeps (sparse : Sparse H s S α) (sane : Sane H s) (splits : s.Splits α) :
    Keeps H s S α := by
  obtain ⟨plain, unordered, nonneg, whole⟩ := splits
  obtain ⟨V, nodup, mem⟩ := exists_truths H s S
  obtain ⟨a, numerator⟩ := exists_numerator nonneg
  obtain ⟨c, credits⟩ := Classical.axiomOfChoice (credit_multiple sane (cost_whole plain) S)
  have positive : (0 : Rat) < α.den := Rat.natCast_pos.2 α.den_pos
  have spare (v : List Nat) : ((a + α.den * c v : Nat) : Rat) = α.den * (α + credit H s S v) := by
    simp only [Rat.natCast_add, Rat.natCast_mul, credits v, ← numerator]
    grind
  obtain ⟨gift, capped, supply, need⟩ := exists_gifts (s := s) (S := S) nodup α.den
    (fun v => a + α.den * c v) fun U => Rat.natCast_le_natCast.1 (by
      rw [cast_sum, sum_congr fun v _ => spare v, ← mul_sum, Rat.natCast_mul]
      exact Rat.mul_le_mul_of_nonneg_left (sparse _ (nodup_filter _ nodup) (by grind)) Rat.natCast_nonneg)
  have shares : Shares H s S fun i v => gift i v / α.den := by
    refine ⟨fun i v => fraction_chance α.den_pos (capped i v), fun i inside seen U nodup edge => ?_⟩
    rw [← sum_div, ← cast_sum]
    refine div_le_of_le_mul positive ?_
    exact_mod_cast Nat.le_trans (sum_le_of_subset nodup (by grind) (by simp)) (supply i inside seen)
  obtain ⟨learner, guess, values, agrees⟩ := shares.exists_learner plain
  refine ⟨learner, guess, ?_, fun v possible => ?_⟩
  · cases style : s.style <;> simp only [HasStyle, style]
    · intro i seen y
      rcases values i seen y with zero | ⟨v, eq⟩
      · exact .inl zero
      · have : gift i v = 0 ∨ gift i v = 1 := by have := capped i v; have := whole style; omega
        rcases this with value | value <;> simp [eq, value, whole style] <;> grind
    · exact absurd style unordered
  · rw [error_plain plain possible, sum_congr fun i hi => by rw [agrees v possible i (by simpa using hi)],
      sum_sub, ← sum_div, ← cast_sum]
    have enough := Rat.natCast_le_natCast.2 (need v ((mem v).2 possible))
    rw [Rat.natCast_add, spare, Rat.natCast_mul] at enough
    have := le_div_of_mul_le positive (c := S.length - (α + credit H s S v))
      (a := (∑ i ∈ List.range S.length, gift i v : Nat)) (by grind)
    simp only [sum_const_rat, List.length_range]
    grind

end Oigsat
