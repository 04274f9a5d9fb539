name: thigh-fast
description: A thigh on a fixed hip, lifted by a rectus femoris with one fast motor unit
base: thigh

muscles:
  - name: rectus_femoris
    units: [{type: fast}]
