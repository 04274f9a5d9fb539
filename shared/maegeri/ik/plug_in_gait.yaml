# Where the markers of Plug-in-Gait lie on a body that stands upright, facing along x with z to its right.
# The figures are Maegeri's own defaults, in metres for a leg of 0.83 m from hip to ankle.
#
# A marker lies on the first of its `segments` that the model has, at an `offset` from the place `at`. With
# `towards`, that place is half-way to another. One that is `paired` stands for R... and its mirror image L....
# `spread` says how far a lab may have put it from there along x, y and z, as a multiple of a bony landmark's
# error. A trial should have those that are `needed`, and one of the `alternative` ones.
lower:
  - {name: ASI, paired: true, needed: true, segments: [pelvis], at: hips, offset: [0.07, 0.085, 0.122]}
  - {name: PSI, paired: true, alternative: true, segments: [pelvis], at: hips, offset: [-0.105, 0.105, 0.042],
     spread: [1.5, 1, 1.5]}
  - {name: SACR, alternative: true, segments: [pelvis], at: hips, offset: [-0.11, 0.105, 0], spread: [1.5, 1, 1]}
  # A wand may have any length and height. It only marks the plane of the joint's axis.
  - {name: THI, paired: true, needed: true, segments: [femur, thigh], at: hip, towards: knee, offset: [0, -0.06, 0.1],
     spread: [1.5, 15, 8]}
  - {name: KNE, paired: true, needed: true, segments: [femur, thigh], at: knee, offset: [0, 0, 0.06]}
  - {name: KNM, paired: true, segments: [femur, thigh], at: knee, offset: [0, 0, -0.06]}
  - {name: TIB, paired: true, needed: true, segments: [tibia, shank], at: knee, towards: ankle, offset: [0, 0, 0.08],
     spread: [2.5, 15, 8]}
  - {name: ANK, paired: true, needed: true, segments: [tibia, shank], at: ankle, offset: [-0.008, 0, 0.042]}
  - {name: MED, paired: true, segments: [tibia, shank], at: ankle, offset: [0.008, 0.008, -0.042]}
  - {name: HEE, paired: true, needed: true, segments: [calcn, foot], at: ankle, offset: [-0.068, -0.025, 0],
     spread: [1, 1.5, 1]}
  - {name: TOE, paired: true, needed: true, segments: [calcn, foot], at: ankle, offset: [0.14, -0.025, 0.005],
     spread: [1.5, 1, 1]}
upper:
  - {name: C7, segments: &chest [chest, torso, thorax, trunk], at: shoulders, offset: [-0.075, 0.09, 0], spread: [2, 2, 1]}
  - {name: T10, segments: [thorax, torso, trunk, chest], at: shoulders, offset: [-0.12, -0.17, 0], spread: [2, 4, 1]}
  - {name: CLAV, segments: *chest, at: shoulders, offset: [0.048, 0.005, 0], spread: [2, 2, 1]}
  - {name: STRN, segments: [thorax, torso, trunk, chest], at: shoulders, offset: [0.09, -0.15, 0], spread: [3, 4, 1]}
  - {name: RBAK, segments: *chest, at: shoulders, offset: [-0.12, -0.02, 0.1], spread: [4, 10, 10]}
  - {name: SHO, paired: true, segments: [clavicle, chest, torso, thorax, trunk], at: shoulder, offset: [0, 0.055, -0.01],
     spread: [2, 2, 2]}
  - {name: FHD, paired: true, segments: [head], at: head, offset: [0.08, 0.1, 0.055], spread: [2, 3, 2]}
  - {name: BHD, paired: true, segments: [head], at: head, offset: [-0.075, 0.08, 0.055], spread: [2, 3, 2]}
  - {name: UPA, paired: true, segments: &arm [humerus, upper_arm], at: shoulder, towards: elbow, offset: [0, 0, 0.05],
     spread: [3, 10, 3]}
  - {name: ELB, paired: true, segments: *arm, at: elbow, offset: [0, 0.005, 0.048]}
  # A model with a radius has its palms forward at rest, and any other its thumbs.
  - {name: FRM, paired: true, segments: [radius, forearm], at: elbow, towards: wrist, offset: [0, 0, 0.035],
     spread: [6, 10, 6]}
  - {name: WRA, paired: true, segments: [radius], at: wrist, offset: [-0.01, 0.01, 0.04], spread: [2, 1, 2]}
  - {name: WRB, paired: true, segments: [radius], at: wrist, offset: [-0.01, 0.01, -0.04], spread: [2, 1, 2]}
  - {name: WRA, paired: true, segments: [forearm], at: wrist, offset: [0.04, 0.01, 0.01], spread: [2, 1, 2]}
  - {name: WRB, paired: true, segments: [forearm], at: wrist, offset: [-0.04, 0.01, 0.01], spread: [2, 1, 2]}
  - {name: FIN, paired: true, segments: [hand], at: wrist, offset: [0, -0.075, 0.01], spread: [4, 2, 4]}
