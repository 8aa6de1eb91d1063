import Oigsat.Search.Coding
import Oigsat.Search.Live
import Oigsat.Search.Paths
import Oigsat.Search.Search
import Oigsat.Theory.Within
/-! A node of a tree has the samples with its `taken` points, and up to `room` more of its `candidates`. -/
namespace Oigsat
variable {H : Class} {s : Setting}

structure Node (t : Search H s) where
  path : Path
  taken : List Nat
  candidates : List Nat
  coding : Coding H taken
  live : Live H (taken ++ candidates)
  takes : path.taken = taken
  known : taken ⊆ t.points
  sublist : candidates.Sublist t.points
  complete : ∀ x, (x, false) ∉ path → taken.count x < t.copies x → x ∈ candidates

def Search.root (t : Search H s) : Node t where
  path := []
  taken := []
  candidates := t.points
  coding := .empty H
  live := .of t.toContext _
  takes := rfl
  known := by simp
  sublist := .refl _
  complete x _ := (t.mem x).2

namespace Node
variable {t : Search H s} (node : Node t)

def take (x : Nat) (point : x ∈ t.points) : Node t :=
  let candidates := if node.taken.count x + 1 < t.copies x then node.candidates else node.candidates.erase x
  have fewer : candidates.Sublist node.candidates := by simp only [candidates]; split <;> simp [List.erase_sublist]
  { path := node.path ++ [(x, true)]
    taken := node.taken ++ [x]
    candidates
    coding := node.coding.take t.toContext x
    live := if mem : x ∈ node.candidates then node.live.restrict (by
      simpa [mem] using List.subset_append_of_subset_right node.taken fewer.subset) else .of t.toContext _
    takes := by simp [← node.takes, Path.taken]
    known := by simpa [point] using node.known
    sublist := fewer.trans node.sublist
    complete := fun z kept left => by
      rw [List.count_append] at left
      have mem := node.complete z (by simpa using kept) (by omega)
      simp only [candidates]
      split
      · exact mem
      · exact (List.mem_erase_of_ne (by rintro rfl; simp at left; omega)).2 mem }

def drop (x : Nat) : Node t :=
  have subset : node.taken ++ node.candidates.erase x ⊆ node.taken ++ node.candidates :=
    (List.erase_sublist.append_left _).subset
  { node with
    path := node.path ++ [(x, false)]
    candidates := node.candidates.erase x
    live := if x ∈ node.taken ∨ x ∉ node.candidates then node.live.restrict subset else node.live.without t.toContext x subset
    takes := by simp [← node.takes, Path.taken]
    sublist := List.erase_sublist.trans node.sublist
    complete := fun z kept left => by
      simp only [List.mem_append, List.mem_singleton, Prod.mk.injEq, and_true, not_or] at kept
      exact (List.mem_erase_of_ne kept.2).2 (node.complete z kept.1 left) }

def room : Nat := t.n - node.taken.length

/-- The largest numbers of labels that the further points can have. -/
def labelCounts : List Nat := (node.candidates.take node.room).map t.count

/-- The further points of one of its samples. -/
structure Rest (R : List Nat) : Prop where
  subset : R ⊆ node.candidates
  size : node.taken.length + R.length ≤ t.n
  full : s.agnostic → node.taken.length + R.length = t.n

def Bounds : Prop := ∀ R, node.Rest R → Keeps H s (node.taken ++ R) t.α

/-- Its selections are good if those of the earlier leaves are. -/
def Closes : Prop := (∀ M, t.Fits M → earlier node.path M → t.Good M) → ∀ M, t.Fits M → follows node.path M → t.Good M

variable {node} {R : List Nat}

theorem Rest.further (rest : node.Rest R) : Further H t.count node.candidates node.room R :=
  ⟨t.counts, t.sorted.sublist node.sublist, rest.subset, by have := rest.size; rw [room]; omega⟩

theorem Rest.represents (rest : node.Rest R) : Represents H (node.taken ++ R) node.live.rows.toList :=
  node.live.represents.mono (List.append_subset.2 ⟨by simp, List.subset_append_of_subset_right _ rest.subset⟩)

theorem Rest.known (rest : node.Rest R) : node.taken ++ R ⊆ t.points :=
  List.append_subset.2 ⟨node.known, rest.subset.trans node.sublist.subset⟩

theorem closes_of (good : (∀ M, t.Fits M → earlier node.path M → t.Good M) →
    ∀ R, R ⊆ node.candidates → t.Fits (node.taken ++ R) → t.Good (node.taken ++ R)) : node.Closes := by
  intro before M fits here
  obtain ⟨R, perm, kept⟩ := exists_rest here
  rw [node.takes] at perm
  have fits : t.Fits (node.taken ++ R) := fun x => perm.count_eq x ▸ fits x
  refine (good before R (fun x mem => node.complete x (kept x mem) ?_) fits).perm perm
  have := fits x
  rw [List.count_append] at this
  have := List.count_pos_iff.2 mem
  omega

theorem Bounds.closes (bounds : node.Bounds) : node.Closes :=
  closes_of fun _ R subset _ => Search.good_of_keeps fun size full =>
    bounds R ⟨subset, List.length_append ▸ size, List.length_append ▸ full⟩

/-- The case split. -/
theorem Closes.branch {x : Nat} {point : x ∈ t.points} (taken : (node.take x point).Closes)
    (dropped : (node.drop x).Closes) : node.Closes := by
  intro before M fits here
  have first := taken fun M fits early => before M fits (earlier_take ▸ early)
  exact (follows_split here).elim (first M fits)
    (dropped (fun M fits early => (earlier_drop early).elim (before M fits) (first M fits)) M fits)

theorem Closes.good (closes : t.root.Closes) (M : List Nat) (fits : t.Fits M) : t.Good M :=
  closes (fun _ _ early => nomatch early) M fits rfl

end Node
end Oigsat
