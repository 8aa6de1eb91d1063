import Oigsat.Rounding
import Oigsat.Sample.Decode
import Oigsat.Sample.Graph
import Oigsat.Theory.Orders
/-! Lower bounds on one sample. -/
namespace Oigsat
variable {H : Class} {s : Setting} {S : List Nat} {α : Rat}

abbrev Needed (H : Class) (s : Setting) (S : List Nat) := Floor (Keeps H s S)

/-- A learner that does not randomize pays whole steps. -/
theorem Keeps.floor (keeps : Keeps H s S α) (c : Context H s) (sure : s.style ≠ .randomized) :
    Keeps H s S (c.step * (α / c.step).floor) := by
  obtain ⟨learner, guess, style, bound⟩ := keeps
  refine ⟨learner, guess, style, fun v possible => ?_⟩
  have costs (p y : Nat) : Multiple c.step (cost s p y) := ⟨_, c.priced p y⟩
  have plainly {i : Nat} (plain : s.loss = none) {chance : Nat → Rat} (either : chance i = 0 ∨ chance i = 1) :
      Multiple c.step (risk H s chance i) := by
    simp only [risk, plain, c.plain plain, Option.isSome_none, Bool.false_eq_true, if_false]
    rcases either with value | value <;> rw [value]
    · exact ⟨1, by decide +kernel⟩
    · exact ⟨0, by decide +kernel⟩
  have errs : Multiple c.step (error H s learner v) := Multiple.sum fun i hi => by
    cases which : s.style <;> simp only [HasStyle, which] at style
    · by_cases loss : s.loss.isSome
      · rw [risk, if_pos loss]
        refine Multiple.sum fun y _ => ?_
        rcases style i (v.eraseIdx i) y with value | value <;> rw [value]
        · exact ⟨0, by simp⟩
        · simpa using costs ..
      · exact plainly (Option.not_isSome_iff_eq_none.1 loss) (style ..)
    · exact absurd which sure
    · obtain ⟨rank, follows⟩ := style
      refine plainly (c.sane.plain which) ?_
      rw [follows v possible i (possible.1 ▸ List.mem_range.1 hi)]
      split <;> simp
  exact c.whole_steps errs (credit_multiple c.sane costs S v) (bound v possible)

namespace Graph
variable {c : Context H s} (g : Graph c S)

abbrev Subset := { U : List Vertex // U.Sublist g.vertices ∧ U ≠ [] }

def subset (indices : Array Nat) : Attempt g.Subset := do
  let count := g.vertices.length
  let places ← placesIn indices count
  let U := g.vertices.filter fun v => places.getD v.index count < count
  let ⟨filled⟩ ← require (¬ U.isEmpty) "the list of vertices is empty"
  return ⟨U, List.filter_sublist, mt List.isEmpty_iff.2 filled⟩

theorem truths (U : g.Subset) :
    (U.val.map (·.labels)).Nodup ∧ ∀ v ∈ U.val.map (·.labels), Possible H s S v :=
  ⟨g.nodup.sublist (U.2.1.map _), List.forall_mem_map.2 fun _ mem => g.possible (U.2.1.subset mem)⟩

def denseSet (plain : s.loss = none) (U : g.Subset) : Needed H s S :=
  let lost (vertices : Array Vertex) (i : Nat) :=
    let weight := H.labels.length ^ i
    (Buckets.of (Vertex.seen i weight) vertices).foldl (fun lost edge => lost + (edge.length - s.listSize)) 0
  c.byMean (fun _ keeps => keeps.floor c) (sumOver (List.range S.length) (lost U.val.toArray))
    (∑ v ∈ U.val, v.credit) U.val.length (List.length_pos_iff.2 U.2.2) fun α keeps => by
  have sparse := keeps.sparse plain _ (g.truths U).1 (g.truths U).2
  rw [sum_map, sum_add, sum_const_rat, sum_congr fun v mem => g.credit v (U.2.1.subset mem), ← mul_sum, ← cast_sum] at sparse
  refine Rat.le_trans ?_ sparse
  rw [c.plain plain, Rat.one_mul, Rat.natCast_le_natCast]
  refine sum_le_sum fun i hi => Nat.le_of_eq ?_
  obtain ⟨keys, nodup, mem, eq⟩ := group_eq (Vertex.seen i (H.labels.length ^ i)) U.val
  rw [surplus_map, ← surplus_congr fun v a w b => g.same_seen (U.2.1.subset a) (U.2.1.subset b) (List.mem_range.1 hi),
    surplus_eq nodup fun v hv => (mem _).2 ⟨v, hv, rfl⟩]
  simp only [lost, foldl_buckets, eq, List.foldl_map]
  rfl

def core (ordered : s.style = .ordered) (U : g.Subset) : Needed H s S :=
  let sides := (List.range S.length).map (side H.labels.length U)
  let margin (v : Vertex) : Int := (sides.countP fun side => s.listSize < (side.edge v).length) - v.credit
  ⟨(((U.val.map margin).min?.getD 0 : Int) : Rat), fun α keeps => by
    have least {l : List Int} {a : Int} (mem : a ∈ l) : l.min?.getD 0 ≤ a := by
      rw [List.min?_eq_some_min (List.ne_nil_of_mem mem)]; exact List.min_le_of_mem mem
    obtain ⟨_, last, low⟩ := ((keeps_iff_ranked c.sane ordered).1 keeps).coreless _ (g.truths U).1 (g.truths U).2
      (by simpa using U.2.2)
    obtain ⟨v, mem, rfl⟩ := List.mem_map.1 last
    refine Rat.le_trans (Rat.intCast_le_intCast.2 (least (List.mem_map_of_mem (f := margin) mem))) ?_
    have same : (sides.countP fun side => s.listSize < (side.edge v).length) =
        Oigsat.margin s S (U.val.map (·.labels)) v.labels := by
      simp only [sides, Oigsat.margin, List.countP_map]
      refine List.countP_congr fun i hi => ?_
      simp [g.edge_eq U.2.1.subset (U.2.1.subset mem) (List.mem_range.1 hi), crowded, Function.comp_def,
        ← List.countP_eq_length_filter]
    rw [g.credit v (U.2.1.subset mem), c.plain (c.sane.plain ordered), Rat.one_mul] at low
    simp only [margin, same, Rat.intCast_sub, Rat.intCast_natCast]
    exact sub_le_iff.2 low⟩

/-- Each edge pays at least what its cheapest prediction does. -/
def prior (loss : s.loss.isSome) (weight : Vertex → Nat) (positive : 0 < sumOver g.vertices weight) : Needed H s S :=
  let cheapest (i : Nat) (edge : List Vertex) :=
    ((labels H s).map fun y => ∑ v ∈ edge, weight v * c.price y (v.labels.getD i 0)).min?.getD 0
  c.byMean (fun _ keeps => keeps.floor c) (∑ i ∈ List.range S.length, sumOver (edges H.labels.length i g.vertices) (cheapest i))
    (∑ v ∈ g.vertices, weight v * v.credit) _ positive fun α ⟨learner, guess, _, bound⟩ => by
  refine Rat.le_trans (b := ∑ v ∈ g.vertices, weight v * error H s learner v.labels) ?_ ?_
  · rw [sum_congr (l := g.vertices) fun v mem => by rw [error, (g.possible mem).1, mul_sum], sum_comm, cast_sum, mul_sum]
    refine sum_le_sum fun i hi => ?_
    obtain ⟨keys, nodup, mem, eq⟩ := group_eq (Vertex.seen i (H.labels.length ^ i)) g.vertices
    rw [sum_by_key (l := g.vertices) _ nodup fun v hv => (mem _).2 ⟨v, hv, rfl⟩, edges, eq, sum_map, cast_sum, mul_sum]
    refine sum_le_sum fun key found => ?_
    obtain ⟨w, hw, rfl⟩ := (mem key).1 found
    obtain ⟨chance, _, total⟩ := guess i (w.labels.eraseIdx i)
    rw [sum_congr fun v hv => by rw [(g.same_seen (List.mem_filter.1 hv).1 hw (List.mem_range.1 hi)).1
      (of_decide_eq_true (List.mem_filter.1 hv).2), risk, if_pos loss, mul_sum], sum_comm,
      ← Rat.mul_one (c.step * _), ← total loss, mul_sum]
    refine sum_le_sum fun y hy => ?_
    refine Rat.le_trans (Rat.mul_le_mul_of_nonneg_right (Rat.mul_le_mul_of_nonneg_left (Rat.natCast_le_natCast.2
      (List.min?_getD_le_of_mem (List.mem_map_of_mem hy))) (Rat.le_of_lt c.positive)) (chance y).1) ?_
    rw [Rat.mul_comm, cast_sum, mul_sum, mul_sum]
    exact sum_le_sum fun v _ => le_of_eq (by rw [c.priced, Rat.natCast_mul]; ac_rfl)
  · rw [Rat.mul_comm _ α, cast_sum, cast_sum, mul_sum, mul_sum, ← sum_add]
    refine sum_le_sum fun v mem => Rat.le_trans
      (Rat.mul_le_mul_of_nonneg_left (bound _ (g.possible mem)) Rat.natCast_nonneg) (le_of_eq ?_)
    rw [g.credit v mem, Rat.natCast_mul, Rat.mul_add]
    ac_rfl

end Graph

def Context.checkWitness (c : Context H s) (S : List Nat) (witness : Witness) : Attempt (Option (Needed H s S)) := do
  let unfit := "that type of witness proves nothing here"
  match witness with
  | .none => return none
  | .refutation =>
    ensure (s.style ≠ .randomized) "a DRAT proof says nothing about fractions"
    throw (.unproved "a DRAT proof")
  | .denseSet vertices =>
    let ⟨plain⟩ ← require (s.loss = none) unfit
    let g ← c.graph S
    return g.denseSet plain (← g.subset vertices)
  | .core vertices =>
    let ⟨ordered⟩ ← require (s.style = .ordered) unfit
    let g ← c.graph S
    return g.core ordered (← g.subset vertices)
  | .prior weights =>
    let ⟨loss⟩ ← require s.loss.isSome unfit
    let g ← c.graph S
    let ⟨positive, _⟩ := (← require (0 < (∑ v ∈ g.vertices, weights.getD v.index 0) ∧ weights.size = g.vertices.length)
      "the weights are wrong").down
    return g.prior loss _ positive

end Oigsat
