import Oigsat.Sample.Learners
import Oigsat.Search.Counting
import Oigsat.Search.Covering
import Oigsat.Search.Dimensions
import Oigsat.Search.Earlier
import Oigsat.Search.Layers
import Oigsat.Search.Peeling
import Oigsat.Search.Symmetry
/-! Each type of leaf under its precondition, and the walk through a tree. -/
namespace Oigsat.Node
variable {H : Class} {s : Setting} {t : Search H s} (node : Node t)

def unfit := "that type of leaf proves nothing here"
def pointless := "the tree branches on no point, or on a later twin"
def unbounded := "a leaf of the tree does not bound its samples by alpha"

/-- Every sample here has a subgraph of the graph on the taken points. -/
abbrev IsLast : Prop := node.room = 0 ∨ s.agnostic = false ∧ node.candidates = []

theorem bounds_of_last {node : Node t} (last : node.IsLast) (keeps : Keeps H s node.taken t.α) : node.Bounds := by
  intro R rest
  obtain rfl : R = [] := last.elim (fun full => List.length_eq_zero_iff.1 (by have := rest.further.few; omega))
    fun none => List.subset_nil.1 (none.2 ▸ rest.subset)
  simpa using keeps

/-- A rule that knows no losses. Under a loss it may close only the empty sample. -/
def plainly (holds : Bool) (sound : s.loss = none → holds → node.Bounds) : Checked node.Closes := do
  let ⟨holds⟩ ← require holds unbounded
  if plain : s.loss = none then return ⟨(sound plain holds).closes⟩
  let ⟨last, empty⟩ := (← require (node.IsLast ∧ node.taken = []) unfit).down
  return ⟨(bounds_of_last last (empty ▸ keeps_nil t.sane t.allows.1)).closes⟩

def checkLearner (orientation : Orientation) : Checked node.Closes := do
  if last : node.IsLast then
    if empty : node.taken = [] then
      _ ← node.layerShares orientation
      return ⟨(bounds_of_last last (empty ▸ keeps_nil t.sane t.allows.1)).closes⟩
    else return ⟨(bounds_of_last last (← t.checkLearner node.taken t.allows orientation).down).closes⟩
  let ⟨realizable, unordered⟩ := (← require (s.agnostic = false ∧ s.style ≠ .ordered) unfit).down
  let (unit, shares) ← node.layerShares orientation
  node.plainly (node.layersHold 1 unit shares (node.cells 1 false false)) (bounds_of_layers · realizable unordered (.inr rfl))

def checkFillers (orientations : List Orientation) (sorted : Bool) : Checked node.Closes := do
  let ⟨fillers, exhausted, more⟩ := (← require (t.HasFillers ∧ node.candidates = [] ∧ 1 < node.room) unfit).down
  let others := (t.points.filter (· ∉ node.taken)).mergeSort
  ensure (others.length = orientations.length) "a filler has no orientation"
  let ⟨keeps⟩ ← others |> checkEach (fact := fun x => Keeps H s (node.taken ++ [x, x]) t.α) fun x => do
    let sample := if sorted then (node.taken ++ .replicate node.room x).mergeSort else node.taken ++ [x, x]
    let ⟨subgraph⟩ ← require (Subgraph (node.taken ++ [x, x]) sample) unfit
    let ⟨keeps⟩ ← t.checkLearner sample t.allows (orientations.getD (others.idxOf x) (.heads #[]))
    return ⟨keeps.subgraph t.sane fillers.2 subgraph⟩
  return ⟨closes_of fun _ R subset _ => by
    rw [exhausted, List.subset_nil] at subset
    rw [subset, List.append_nil]
    exact ⟨fun size => by simp [fillers.1] at size; simp [room, size] at more,
      fun _ _ x point other => keeps x (by simpa [others] using ⟨point, other⟩)⟩⟩

def checkPrefix (orientation : Orientation) : Checked node.Closes := do
  let ⟨plain, agnostic, _⟩ := (← require (s.loss = none ∧ s.agnostic ∧ node.taken ≠ []) unfit).down
  let g ← t.graph node.taken
  let α := t.α - node.room * evenCost s (labels H s).length
  let ⟨first⟩ : Proof (if s.style = .ordered then Ranked H s node.taken α else Shared H s node.taken α) ←
    if ordered : s.style = .ordered then pure ⟨(if_pos ordered).mpr ⟨_, (← g.checkOrder α plain orientation).2⟩⟩
    else pure ⟨(if_neg ordered).mpr ⟨_, (← g.checkShares α plain .randomized orientation).2.1⟩⟩
  return ⟨Bounds.closes fun R rest => keeps_of_prefix plain agnostic (by
    rwa [show R.length = node.room by have := rest.full agnostic; rw [room]; omega])⟩

def checkLabelCount : Checked node.Closes :=
  if agnostic : s.agnostic then
    node.plainly (t.n * evenCost s (labels H s).length ≤ t.α)
      fun plain low => bounds_of_agnostic_label_count plain agnostic (of_decide_eq_true low)
  else
    node.plainly ((∑ K ∈ (t.points.take t.n).map t.count, evenCost s K) ≤ t.α)
      fun plain low => bounds_of_label_count plain (by simpa using agnostic) (of_decide_eq_true low)

def checkLeaf (symmetries : Array (Symmetry t)) : Leaf → Checked node.Closes
  | .learner orientation mayCompress => do
    ensure (mayCompress || decide node.IsLast && !node.taken.isEmpty) unfit
    node.checkLearner orientation
  | .fillers orientations sorted => node.checkFillers orientations sorted
  | .prefixBound orientation => node.checkPrefix orientation
  | .labelCount => node.checkLabelCount
  | .noSample => do
    let ⟨exact, few, filler⟩ := (← require (t.kind ≠ .upTo ∧
      (∑ x ∈ node.candidates, (t.copies x - node.taken.count x)) < node.room ∧ (t.HasFillers → node.room = 1)) unbounded).down
    return ⟨no_sample exact few filler⟩
  | .symmetry index => do
    let some σ := symmetries[index]? | invalid "a leaf names no symmetry"
    return ⟨σ.closes (← require _ unbounded).down⟩
  | .largestLoss => do
    let largest := t.α / t.n
    let ⟨most, nonneg, low⟩ := (← require ((∀ row ∈ s.loss.getD [[1]], ∀ loss ∈ row, loss ≤ largest) ∧ 0 ≤ largest ∧
      t.n * largest ≤ t.α) unbounded).down
    return ⟨(bounds_of_largest_loss most nonneg low).closes⟩
  | .covering => do
    let ⟨agnostic, total, unordered⟩ := (← require (s.agnostic ∧ s.undefined = none ∧ s.style ≠ .ordered) unfit).down
    if several : 1 < (labels H s).length then
      limit ((labels H s).length ^ node.taken.length * t.n ≤ 30000000) "a covering bound of the certificate is too large"
      node.plainly (node.coveringBound ≤ t.α)
        fun plain low => bounds_of_covering agnostic plain total unordered several (of_decide_eq_true low)
    else node.checkLabelCount
  | .layers sparse digits => do
    let ⟨realizable, unordered⟩ := (← require (s.agnostic = false ∧ s.style ≠ .ordered) unfit).down
    node.plainly (node.layersHold s.listSize digits.unit (← digits.shares s) (node.cells s.listSize true sparse))
      (bounds_of_layers · realizable unordered (.inl rfl))
  | .peeling sparse => do
    let ⟨realizable, ordered⟩ := (← require (s.agnostic = false ∧ s.style = .ordered) unfit).down
    node.plainly (node.peels (t.size + 1) (node.cells s.listSize true sparse)) fun _ => peeling_of_cells realizable ordered
  | .vc d => do
    let ⟨realizable⟩ ← require (s.agnostic = false) unfit
    node.plainly (t.vcHolds d) (Search.bounds_of_vc · realizable)
  | .halves d => do
    let ⟨realizable⟩ ← require (s.agnostic = false) unfit
    node.plainly (t.halvesHold d) (Search.bounds_of_halves · realizable)
  | .ds _ => do
    ensure (!s.agnostic) unfit
    throw (.unproved "the DS bound of Pabbaraju")

def walk (symmetries : Array (Symmetry t)) (node : Node t) : Branches → Checked node.Closes
  | .leaf leaf => do
    ensure (node.taken.length ≤ t.n) "the tree takes more than n points"
    node.checkLeaf symmetries leaf
  | .branch x taken dropped => do
    let ⟨point⟩ ← require (x ∈ t.points) pointless
    let ⟨first⟩ ← walk symmetries (node.take x point) taken
    let ⟨second⟩ ← walk symmetries (node.drop x) dropped
    return ⟨first.branch second⟩

/-- What is left of the budget after one for each node. -/
def spare : Branches → (budget : Nat) → Nat
  | .branch _ taken dropped, budget + 1 => spare dropped (spare taken budget)
  | _, budget => budget - 1

/-- The same on all cores: each subtree of fewer than `grain` nodes is a task. -/
def spawn (symmetries : Array (Symmetry t)) (grain : Nat) (node : Node t) (branches : Branches) : Task (Checked node.Closes) :=
  match branches, spare branches grain with
  | .branch x taken dropped, 0 =>
    if point : x ∈ t.points then
      let first := spawn symmetries grain (node.take x point) taken
      let second := spawn symmetries grain (node.drop x) dropped
      first.bind (sync := true) fun first => second.map (sync := true) fun second => return ⟨(← first).down.branch (← second).down⟩
    else .pure (invalid pointless)
  | branches, _ => .spawn fun _ => walk symmetries node branches

end Oigsat.Node
