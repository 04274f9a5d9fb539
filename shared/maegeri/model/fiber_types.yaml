# Human fibre types of Virtual Muscle (Cheng, Brown and Loeb), from its database of December 2000,
# rounded to five digits. Values that all three share are the defaults of FiberType.
- {name: super-slow, rank: 1, history: yield, omega: 1.1244, beta: 2.3, rho: 1.62,
   v_max: -3.94, cv0: 5.88, cv1: 0, av0: -4.7, av1: 8.41, av2: -5.31, bv: 0.17468,
   nf1: 5, tf1: 0.068567, tf2: 0.045333, tf3: 0.094067, tf4: 0.050433}
- {name: slow, rank: 2, history: yield, omega: 1.1244, beta: 2.3, rho: 1.62,
   v_max: -7.88, cv0: 5.88, cv1: 0, av0: -4.7, av1: 8.41, av2: -5.31, bv: 0.34936,
   nf1: 5, tf1: 0.034283, tf2: 0.022667, tf3: 0.047033, tf4: 0.025217}
- {name: fast, rank: 3, history: sag, omega: 0.74633, beta: 1.55, rho: 2.12,
   v_max: -9.1516, cv0: -5.7, cv1: 9.18, av0: -1.53, av1: 0, av2: 0, bv: 0.68637,
   nf1: 3.31, tf1: 0.02057, tf2: 0.0136, tf3: 0.02822, tf4: 0.01513}
