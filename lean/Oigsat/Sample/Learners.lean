import Oigsat.Sample.Decode
import Oigsat.Sample.Graph
import Oigsat.Theory.Embedding
/-! Upper bounds on one sample: the learner is replayed on every truth. -/
namespace Oigsat.Graph
variable {H : Class} {s : Setting} {c : Context H s} {S : List Nat} (g : Graph c S) (α : Rat)

def sides : List Side := (List.range S.length).map (side H.labels.length g.vertices)

def tooMany := "the learner needs more than alpha"

theorem shared (plain : s.loss = none) {unit : Nat} {share : Nat → Vertex → Nat} (small : ∀ i v, share i v ≤ unit)
    (heads : g.sides.all fun side => g.vertices.all fun v => sumOver (side.edge v) (share side.position) ≤ s.listSize * unit)
    (within : g.within unit α fun v => ∑ i ∈ List.range S.length, (unit - share i v)) :
    SharesKeep H s S α fun i v => share i (g.vertexOf v) / unit := by
  obtain ⟨positive, bound⟩ := g.within_sound within
  have found := g.vertexOf_spec
  generalize g.vertexOf = vertexOf at found ⊢
  simp only [sides, List.all_eq_true, List.forall_mem_map, List.mem_range, decide_eq_true_eq] at heads
  refine ⟨⟨fun i v => fraction_chance positive (small ..), fun i inside seen U nodup edge => ?_⟩, fun v possible => ?_⟩
  · rw [← sum_div, ← cast_sum, ← sum_map vertexOf (share i)]
    refine div_le_of_le_mul (Rat.natCast_pos.2 positive) ?_
    rw [← Rat.natCast_mul, Rat.natCast_le_natCast]
    cases U with
    | nil => exact Nat.zero_le _
    | cons v U =>
      have spec {w} (mem : w ∈ v :: U) := found w (edge w mem).1
      refine Nat.le_trans (sum_le_of_subset (nodup_map nodup fun a ha b hb eq => ?_)
        (List.forall_mem_map.2 fun w mem => ?_) (by simp)) (heads i inside _ (spec (.head _)).1)
      · rw [← (spec ha).2, ← (spec hb).2, eq]
      · rw [g.edge_eq (List.Subset.refl _) (spec (.head _)).1 inside]
        simp only [List.mem_filter, spec mem, spec (.head _), (edge w mem).2, (edge v (.head _)).2, decide_true, and_self]
  · have := bound _ (found v possible).1
    rw [(found v possible).2, c.plain plain, Rat.one_mul, cast_sum, sum_div] at this
    refine Rat.le_trans (sum_le_sum fun i _ => le_of_eq ?_) this
    dsimp only
    have total : ((unit - share i (vertexOf v) : Nat) : Rat) + share i (vertexOf v) = unit := by
      exact_mod_cast Nat.sub_add_cancel (small ..)
    have := Rat.ne_of_gt (Rat.natCast_pos.2 positive)
    generalize ((unit - share i (vertexOf v) : Nat) : Rat) = rest at total
    generalize (share i (vertexOf v) : Rat) = own at total
    rw [show rest = unit - own by rw [← total, Rat.add_sub_cancel], Rat.div_def, Rat.div_def, Rat.sub_eq_add_neg unit,
      Rat.add_mul, Rat.mul_inv_cancel _ this, Rat.neg_mul, Rat.sub_eq_add_neg]

/-- The orientation is read as one for this `style`. -/
def checkShares (plain : s.loss = none) (style : Style) (orientation : Orientation) :
    Attempt { share // SharesKeep H s S α share ∧ (style = .deterministic → ∀ i v, share i v = 0 ∨ share i v = 1) } := do
  let (unit, table) ← spread orientation { s with style } H.labels.length S.length g.vertices
  let share (i : Nat) (v : Vertex) := min ((table.getD i #[]).getD v.index 0) unit
  let ⟨heads⟩ ← require (g.sides.all fun side => g.vertices.all fun v =>
    sumOver (side.edge v) (share side.position) ≤ s.listSize * unit) misfit
  let positions := List.range S.length
  let ⟨within⟩ ← require (g.within unit α fun v => ∑ i ∈ positions, (unit - share i v)) tooMany
  let ⟨whole⟩ ← require (style = .deterministic → unit = 1) misfit
  return ⟨_, g.shared α plain (share := share) (fun _ _ => Nat.min_le_right ..) heads within, fun sure i v => by
    have small : share i (g.vertexOf v) ≤ unit := Nat.min_le_right ..
    generalize share i (g.vertexOf v) = own at small
    rw [whole sure] at small ⊢
    rcases Nat.le_one_iff_eq_zero_or_eq_one.1 small with rfl | rfl <;> decide +kernel⟩

def checkOrder (plain : s.loss = none) (orientation : Orientation) : Attempt { rank // RankKeeps H s S α rank } := do
  let .order order := orientation | invalid "that type of learner proves nothing here"
  let ranks ← ranksIn order g.vertices.length
  let rank (v : Vertex) := ranks.getD v.index 0
  let sides := g.sides
  let ⟨within⟩ ← require (g.within 1 α fun v =>
    sides.countP fun side => s.listSize < (side.edge v).countP (rank · ≤ rank v)) tooMany
  return ⟨fun v => rank (g.vertexOf v), fun v possible => by
    have back := g.vertexOf_labels
    generalize g.vertexOf = vertexOf at back ⊢
    obtain ⟨v, mem, rfl⟩ := List.mem_map.1 ((g.mem v).2 possible)
    refine Rat.le_trans ?_ ((g.within_sound within).2 v mem)
    rw [c.plain plain, Rat.one_mul]
    refine le_div_of_mul_le (by decide) ?_
    rw [← Rat.natCast_mul, Nat.mul_one, Rat.natCast_le_natCast]
    simp only [sides, Graph.sides, List.countP_map]
    refine List.countP_mono_left fun i hi more => decide_eq_true (Nat.lt_of_lt_of_le (of_decide_eq_true more) ?_)
    refine Nat.le_trans (place_le (fun w => (g.mem w).2) (possible.1 ▸ List.mem_range.1 hi)) ?_
    rw [g.edge_eq (List.Subset.refl _) mem (List.mem_range.1 hi), List.countP_map, List.countP_filter]
    exact List.countP_mono_left fun w hw => by simp +contextual [back w hw, back v mem]⟩

theorem keeps_under_loss (loss : s.loss.isSome) {unit : Nat} {guess : Nat → Seen → Nat → Nat}
    (style : s.style = .deterministic → unit = 1)
    (whole : ∀ v ∈ g.vertices, ∀ i < S.length, sumOver (labels H s) (guess i (v.seen i (H.labels.length ^ i))) = unit)
    (within : g.within unit α fun v => ∑ i ∈ List.range S.length, ∑ y ∈ labels H s,
      guess i (v.seen i (H.labels.length ^ i)) y * c.price y (v.labels.getD i 0)) : Keeps H s S α := by
  obtain ⟨positive, bound⟩ := g.within_sound within
  obtain ⟨anyLabel, isLabel⟩ := List.exists_mem_of_ne_nil _ c.sane.someLabel
  let chance (shares : Nat → Nat) : Nat → Rat :=
    if sumOver (labels H s) shares = unit then fun y => (if y ∈ labels H s then shares y else 0 : Nat) / unit
    else surely anyLabel
  have small {shares : Nat → Nat} (total : sumOver (labels H s) shares = unit) (y : Nat) :
      (if y ∈ labels H s then shares y else 0) ≤ unit := by
    split
    · exact total ▸ le_sum ‹_› _
    · exact Nat.zero_le _
  have isGuess (shares : Nat → Nat) : IsGuess H s (chance shares) := by
    simp only [chance]
    split
    next total =>
      have one : (∑ y ∈ labels H s, ((if y ∈ labels H s then shares y else 0 : Nat) / unit : Rat)) = 1 := by
        rw [← sum_div, ← cast_sum, sum_congr fun y hy => if_pos hy, total, Rat.div_def]
        exact Rat.mul_inv_cancel _ (Rat.ne_of_gt (Rat.natCast_pos.2 positive))
      exact ⟨fun y => fraction_chance positive (small total y), one ▸ Rat.natCast_le_natCast.2 c.sane.listSize, fun _ => one⟩
    next => exact surely_isGuess c.sane isLabel
  have sure (one : unit = 1) (shares : Nat → Nat) (y : Nat) : chance shares y = 0 ∨ chance shares y = 1 := by
    simp only [chance]
    split
    next total =>
      rcases Nat.le_one_iff_eq_zero_or_eq_one.1 (one ▸ small total y) with value | value <;> simp only [value, one] <;>
        decide +kernel
    next => simp only [surely]; split <;> simp
  refine ⟨fun i seen => chance (guess i ⟨numeral H.labels.length (seen.insertIdx i 0)⟩), fun _ _ => isGuess _, ?_,
    fun v possible => ?_⟩
  · cases which : s.style <;> simp only [HasStyle, which]
    · exact fun _ _ => sure (style which) _
    · exact absurd which (c.sane.loss loss).1
  · obtain ⟨v, mem, rfl⟩ := List.mem_map.1 ((g.mem v).2 possible)
    refine Rat.le_trans ?_ (bound v mem)
    rw [error, possible.1, cast_sum, mul_sum, sum_div]
    refine sum_le_sum fun i hi => ?_
    have inside := List.mem_range.1 hi
    rw [risk, if_pos loss, cast_sum, mul_sum, sum_div, ← g.seen_eq mem inside]
    refine sum_le_sum fun y hy => le_of_eq ?_
    simp only [chance, whole v mem i inside, hy, if_true, c.priced, Rat.natCast_mul, Rat.div_def]
    ac_rfl

def checkGuesses (loss : s.loss.isSome) (orientation : Orientation) : Checked (Keeps H s S α) := do
  let K := H.labels.length
  let (unit, table) ← guesses orientation s K S.length g.vertices
  let guess (i : Nat) (seen : Seen) (y : Nat) := (table.getD (i, seen.code) #[]).getD y 0
  let letters := labels H s
  let ⟨style⟩ ← require (s.style = .deterministic → unit = 1) misfit
  let ⟨whole⟩ ← require (g.vertices.all fun v => ∀ i < S.length, sumOver letters (guess i (v.seen i (K ^ i))) = unit)
    "an edge's predictions are not a distribution"
  let ⟨within⟩ ← require (g.within unit α fun v => ∑ i ∈ List.range S.length, ∑ y ∈ letters,
    guess i (v.seen i (K ^ i)) y * c.price y (v.labels.getD i 0)) tooMany
  return ⟨g.keeps_under_loss α loss style (fun v mem => of_decide_eq_true (List.all_eq_true.1 whole v mem)) within⟩

end Graph

def Context.checkLearner {H : Class} {s : Setting} (c : Context H s) (S : List Nat) {α : Rat} (allows : s.Allows α)
    (orientation : Orientation) : Checked (Keeps H s S α) := do
  let g ← c.graph S
  if loss : s.loss.isSome then g.checkGuesses α loss orientation
  else
    have plain := Option.not_isSome_iff_eq_none.1 loss
    if ordered : s.style = .ordered then
      let ⟨rank, keeps⟩ ← g.checkOrder α plain orientation
      return ⟨(keeps_iff_ranked c.sane ordered).2 ⟨rank, keeps⟩⟩
    else
      let ⟨share, keeps, _⟩ ← g.checkShares α plain s.style orientation
      return ⟨(Shared.sparse ⟨share, keeps⟩).keeps c.sane (allows.splits plain ordered)⟩

end Oigsat
