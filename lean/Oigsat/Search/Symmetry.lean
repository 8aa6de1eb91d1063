import Oigsat.Sample.Decode
import Oigsat.Search.Node
/-! Automorphisms: a selection is no harder than its image, which goes to an earlier leaf. -/
namespace Oigsat
variable {H : Class} {s : Setting} {t : Search H s}

structure Symmetry (t : Search H s) where
  image : Nat → Nat
  injective : ∀ x ∈ t.points, ∀ z ∈ t.points, image x = image z → x = z
  copies : ∀ x ∈ t.points, t.copies (image x) = t.copies x
  keeps : ∀ S : List Nat, S ⊆ t.points → Keeps H s (S.map image) t.α → Keeps H s S t.α

def Symmetry.of (t : Search H s) (firsts : Std.HashMap (Array Nat) Nat) (order : Array Nat) : Attempt (Symmetry t) := do
  let ranks ← ranksIn order t.size
  let P := H.points.length
  let images := t.points.foldl (fun images x => images.set! x (firsts.getD (t.pattern order x) P)) (Array.replicate P P)
  let image (x : Nat) := images.getD x P
  let back := inverse image t.points P
  let ⟨kept, rows⟩ := (← require ((∀ x ∈ t.points, back.getD (image x) 0 = x ∧ t.copies (image x) = t.copies x) ∧
    (List.range t.size).all (ranks.getD · 0 < t.size)) "a symmetry does not keep the class").down
  let ⟨alike⟩ ← checkEach (fun x => t.checkAlike (ranks.getD · 0) x (image x)) t.points
  return { image
           injective := fun x a z b eq => by rw [← (kept x a).1, eq, (kept z b).1]
           copies := fun x mem => (kept x mem).2
           keeps := fun S known keeps => keeps.map (other := (ranks.getD · 0)) t.sane
             (by simpa only [List.all_eq_true, List.mem_range, decide_eq_true_eq, t.size_eq] using rows)
             fun x mem => alike x (known mem) }

theorem Symmetry.closes (σ : Symmetry t) {node : Node t} (early : earlier node.path (node.taken.map σ.image)) : node.Closes := by
  refine Node.closes_of fun before R _ fits => ?_
  have early : earlier node.path ((node.taken ++ R).map σ.image) := earlier_mono early (by simp)
  generalize node.taken ++ R = M at fits early
  have good := before _ (fun z => by
    by_cases mem : z ∈ M.map σ.image
    · obtain ⟨x, has, rfl⟩ := List.mem_map.1 mem
      rw [σ.copies x (fits.subset has), List.count_eq_countP, List.countP_map]
      refine Nat.le_trans (List.countP_mono_left fun y hy eq => ?_) (fits x)
      exact beq_iff_eq.2 (σ.injective y (fits.subset hy) x (fits.subset has) (beq_iff_eq.1 eq))
    · rw [List.count_eq_zero.2 mem]; exact Nat.zero_le _) early
  refine ⟨fun size => σ.keeps M fits.subset (good.alone (by simpa using size)), fun fillers room x point other => ?_⟩
  refine σ.keeps _ (List.append_subset.2 ⟨fits.subset, by simpa⟩) ?_
  rw [List.map_append]
  refine good.filled fillers (by simpa using room) _ ((t.mem _).2 (σ.copies x point ▸ (t.mem x).1 point)) fun mem => ?_
  obtain ⟨z, has, eq⟩ := List.mem_map.1 mem
  exact other (σ.injective z (fits.subset has) x point eq ▸ has)

end Oigsat
