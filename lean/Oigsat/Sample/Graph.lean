import Oigsat.Sample.Credits
import Oigsat.Sample.Vertex
/-! The possible truths on a sample, in the order in which certificates number them. -/
namespace Oigsat
variable {H : Class} {s : Setting}

structure Graph (c : Context H s) (S : List Nat) where
  vertices : List Vertex
  nodup : (vertices.map (·.labels)).Nodup
  mem : ∀ v, v ∈ vertices.map (·.labels) ↔ Possible H s S v
  coded : ∀ v ∈ vertices, v.code = numeral H.labels.length v.labels
  credit : ∀ v ∈ vertices, credit H s S v.labels = c.step * v.credit

def Context.truths (c : Context H s) (S : List Nat) : List (List Nat × Nat) :=
  let said := (List.range c.size).map fun h => S.map (c.label h)
  if s.agnostic then (words (labels H s) S.length).zip (credits c.price (labels H s) S.length said).toList
  else ((distinct (said.filter (·.all (some · ≠ s.undefined)))).mergeSort).map (·, 0)

theorem Context.truths_eq (c : Context H s) (S : List Nat) :
    ∃ (V : List (List Nat)) (least : List Nat → Nat), c.truths S = V.map (fun v => (v, least v)) ∧ V.Nodup ∧
      (∀ v, v ∈ V ↔ Possible H s S v) ∧ ∀ v ∈ V, credit H s S v = c.step * least v := by
  have said : ((List.range c.size).map fun h => S.map (c.label h)) = fits H S := by
    simp only [fits_eq, c.size_eq, c.label_eq]; rfl
  simp only [Context.truths, said]
  split
  next agnostic =>
    obtain ⟨least, table, spec⟩ := c.credits_eq (labels H s) agnostic S
    exact ⟨words (labels H s) S.length, least, by rw [table, ← List.map_prod_left_eq_zip], nodup_words nodup_labels _,
      by simp [mem_words, Possible, agnostic], fun v mem => spec v (mem_words.1 mem).1⟩
  next realizable =>
    refine ⟨_, fun _ => 0, rfl, (List.mergeSort_perm ..).nodup_iff.2 (nodup_distinct _), fun v => ?_,
      by simp [credit, realizable]⟩
    simp only [List.mem_mergeSort, mem_distinct, List.mem_filter, List.all_eq_true, decide_eq_true_eq, Possible,
      mem_labels, realizable, false_or, Bool.false_eq_true]
    refine ⟨fun ⟨fit, defined⟩ => ?_, fun ⟨_, known, fit⟩ => ⟨fit, fun y hy => (known y hy).2⟩⟩
    obtain ⟨h, _, rfl⟩ := mem_fits.1 fit
    refine ⟨length_says, fun y hy => ⟨?_, defined y hy⟩, fit⟩
    obtain ⟨x, _, rfl⟩ := List.mem_map.1 hy
    exact c.sane.label_lt ..

def Context.graph (c : Context H s) (S : List Nat) : Attempt (Graph c S) := do
  let cells := S.length * max c.size (if s.agnostic then (labels H s).length ^ min S.length 64 else 0)
  limit (cells ≤ 30000000 && cells * S.length ≤ 100000000000) "a graph of the certificate is too large"
  let vertices := number H.labels.length (c.truths S)
  have spec : (vertices.map (·.labels)).Nodup ∧ (∀ v, v ∈ vertices.map (·.labels) ↔ Possible H s S v) ∧
      ∀ v ∈ vertices, v.code = numeral H.labels.length v.labels ∧ credit H s S v.labels = c.step * v.credit := by
    obtain ⟨V, least, eq, nodup, mem, credit⟩ := c.truths_eq S
    have : vertices.map (·.labels) = V := by
      simp only [vertices, number, eq, List.zipIdx_map, List.map_map]
      exact List.zipIdx_map_fst ..
    refine ⟨this ▸ nodup, this ▸ mem, ?_⟩
    simp only [vertices, number, eq, List.zipIdx_map, List.map_map, List.forall_mem_map]
    exact fun pair mem => ⟨rfl, credit pair.1 (List.fst_mem_of_mem_zipIdx mem)⟩
  return ⟨vertices, spec.1, spec.2.1, fun v mem => (spec.2.2 v mem).1, fun v mem => (spec.2.2 v mem).2⟩

namespace Graph
variable {c : Context H s} {S : List Nat} (g : Graph c S) {v w : Vertex} {i : Nat} {U : List Vertex}

theorem possible (mem : v ∈ g.vertices) : Possible H s S v.labels := (g.mem _).1 (List.mem_map_of_mem mem)

/-- What is given for each vertex is given for each truth. -/
def vertexOf (v : List Nat) : Vertex := (g.vertices.find? (·.labels = v)).getD ⟨0, [], 0, 0⟩

theorem vertexOf_spec (v : List Nat) (possible : Possible H s S v) : g.vertexOf v ∈ g.vertices ∧ (g.vertexOf v).labels = v := by
  obtain ⟨w, mem, same⟩ := List.mem_map.1 ((g.mem v).2 possible)
  rw [vertexOf]
  cases found : g.vertices.find? (·.labels = v) with
  | none => exact absurd (decide_eq_true same) (List.find?_eq_none.1 found w mem)
  | some u => exact ⟨List.mem_of_find?_eq_some found, by simpa using List.find?_some found⟩

theorem vertexOf_labels (v : Vertex) (mem : v ∈ g.vertices) : g.vertexOf v.labels = v :=
  have ⟨found, same⟩ := g.vertexOf_spec _ (g.possible mem)
  eq_of_nodup_map g.nodup found mem same

theorem seen_eq (mem : v ∈ g.vertices) (inside : i < S.length) :
    v.seen i (H.labels.length ^ i) = ⟨numeral H.labels.length ((v.labels.eraseIdx i).insertIdx i 0)⟩ := by
  rw [Vertex.seen, g.coded v mem, numeral_set (i := i), Nat.add_sub_cancel,
    insertIdx_eraseIdx ((g.possible mem).1 ▸ inside)]

theorem same_seen (one : v ∈ g.vertices) (two : w ∈ g.vertices) (inside : i < S.length) :
    v.seen i (H.labels.length ^ i) = w.seen i (H.labels.length ^ i) ↔ v.labels.eraseIdx i = w.labels.eraseIdx i := by
  rw [g.seen_eq one inside, g.seen_eq two inside]
  refine ⟨fun eq => ?_, fun eq => by rw [eq]⟩
  have small {u : Vertex} (mem : u ∈ g.vertices) : ∀ y ∈ u.labels.set i 0, y < H.labels.length := fun y hy =>
    (List.mem_or_eq_of_mem_set hy).elim (fun hy => (mem_labels.1 ((g.possible mem).2.1 y hy)).1)
      fun zero => zero ▸ Nat.zero_lt_of_lt (c.sane.label_lt 0 0)
  rw [insertIdx_eraseIdx ((g.possible one).1 ▸ inside), insertIdx_eraseIdx ((g.possible two).1 ▸ inside)] at eq
  have := numeral_injective (by simp [(g.possible one).1, (g.possible two).1]) (small one) (small two) (Seen.mk.inj eq)
  simpa [List.eraseIdx_set_eq] using congrArg (·.eraseIdx i) this

theorem edge_eq (subset : U ⊆ g.vertices) (mem : v ∈ g.vertices) (inside : i < S.length) :
    (side H.labels.length U i).edge v = U.filter (·.labels.eraseIdx i = v.labels.eraseIdx i) := by
  simp only [Side.edge, side, lookup_buckets]
  exact List.filter_congr fun w hw => decide_eq_decide.2 (g.same_seen (subset hw) mem inside)

/-- Whether every vertex pays at most `α` beyond its credit. Payments count `unit` to a step. -/
@[inline] def within (unit : Nat) (α : Rat) (pays : Vertex → Nat) : Bool :=
  let allowed := (α / c.step * unit).floor
  0 < unit && g.vertices.all fun v => (pays v : Int) ≤ allowed + unit * v.credit

theorem within_sound {unit : Nat} {α : Rat} {pays : Vertex → Nat} (within : g.within unit α pays) :
    0 < unit ∧ ∀ v ∈ g.vertices, c.step * pays v / unit ≤ α + Oigsat.credit H s S v.labels := by
  simp only [Graph.within, Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true] at within
  refine ⟨within.1, fun v mem => div_le_of_le_mul (Rat.natCast_pos.2 within.1) ?_⟩
  have steps : (pays v : Rat) ≤ α / c.step * unit + unit * v.credit := by
    refine Rat.le_trans ?_ (Rat.add_le_add_right.2 (Rat.floor_le _))
    exact_mod_cast within.2 v mem
  refine Rat.le_trans (Rat.mul_le_mul_of_nonneg_left steps (Rat.le_of_lt c.positive)) (le_of_eq ?_)
  have := Rat.ne_of_gt c.positive
  rw [g.credit v mem]
  clear steps within
  grind

end Graph
end Oigsat
