// Written by `./dev estimator`. weights.h says what these are.
 -0.01,  1.53,  2.60,  3.14,  3.24,  2.78,  1.56, -0.68, -3.90,  // price out over price in: one call out
 -0.46,  0.28,  0.87,  1.17,  1.34,  1.03,  0.47, -0.38, -1.60,  // price out over price in: a few calls out
 -2.69, -0.69, -0.02,  0.16, -0.36, -0.63, -0.95, -1.54, -2.21,  // price out over price in: many calls out
 -2.13,  0.79,  2.89,  4.12,  4.69,  4.29,  3.31,  1.48, -1.13,  // price out over price in: one call out, one in
 -1.92, -0.38,  0.75,  1.30,  1.62,  1.29,  0.89,  0.20, -0.80,  // price out over price in: a few calls out, one in
 -1.39, -0.39,  0.03,  0.25, -0.34, -1.34, -2.07, -2.65, -3.32,  // price out over price in: many calls out, one in
 -0.21,  0.01,  0.02,  0.07,  0.13,  0.10,  0.16,  0.17, -0.10,  // calls out over calls in: estimated counts
  1.90,  0.02, -0.60,  0.39,  0.13,  0.11,  0.13,  0.20, -0.38,  // calls out over calls in: recorded counts
 -3.15,  1.00,  3.97,  5.78,  6.57,  5.86,  4.42,  1.77, -1.99,  // cost out over cost in: one call out
 -0.03,  0.89,  1.51,  1.88,  2.24,  1.64,  0.75, -0.50, -2.24,  // cost out over cost in: a few calls out
 -0.40, -0.74, -0.76, -0.75, -0.73, -0.77, -0.79, -0.79, -0.20,  // cost out over cost in: many calls out
 -5.07, -3.22, -1.79, -0.59,  1.08,  3.75,  6.53, 10.21, 15.05,  // price in over the mean: seldom called
 -7.03, -4.05, -1.73,  0.02,  0.74,  0.96,  0.92,  0.87,  1.21,  // price in over the mean: called now and then
  0.10, -0.32, -0.74, -1.27, -1.50, -2.17, -1.73, -1.29, -1.48,  // price in over the mean: called about every time
 -0.44, -0.66, -0.61, -0.75, -0.86, -0.93, -0.03,  0.02, -0.47,  // price in over the mean: called in a loop
  1.71,  1.24,  0.80,  0.13, -0.51, -0.75, -0.32,  1.68,  4.97,  // price in over the mean: called exactly every time
  3.13,  2.82,  2.43,  1.69,  0.32, -1.14, -2.06, -3.62, -5.71,  // price in over the mean: called exactly every time, at one price
 -3.67, -0.54,  0.54,  1.57,  1.31,  0.38, -0.75, -0.96, -1.01,  // price out over that of the arc that led in
  2.11,  2.48,  2.62,  2.35,  1.39,  0.45, -0.26, -1.40, -3.18,  // self cost, by what a call has left over the mean: same every time
  0.58,  0.72,  0.90,  0.90,  0.75,  0.41, -0.40, -1.29, -3.25,  // self cost, by what a call has left over the mean: no sign of a loop
  2.68,  1.56,  0.82,  0.54,  0.13, -0.27, -0.83, -2.20, -4.08,  // self cost, by what a call has left over the mean: some sign of a loop
  1.19,  0.49,  0.44,  0.34,  0.15, -0.58, -1.77, -1.98, -2.14,  // self cost, by what a call has left over the mean: a loop
  0.32,  1.28,  1.94,  2.19,  2.00,  1.14,  0.07, -1.60, -5.00,  // self cost, by price in over the mean self cost: no sign of a loop
  0.59,  0.53,  0.42,  0.19,  0.03, -0.20, -1.20, -2.30, -4.10,  // self cost, by price in over the mean self cost: a loop
  3.88,  // equal estimated counts: 1
  1.20,  // equal estimated counts: 2 or 3
  0.42,  // equal estimated counts: 4 to 15
  4.24,  // equal estimated counts: more
  7.93,  // equal recorded counts: 1
  6.00,  // equal recorded counts: 2 or 3
  5.12,  // equal recorded counts: 4 to 15
  6.70,  // equal recorded counts: more
  3.54,  // as many calls as the arc that led in
  2.45,  // as many calls as it began with
 -1.51,  // as many calls as all other callers made
 -5.45,  // cannot fit an estimated flow
-16.00,  // cannot fit a recorded flow
  5.53,  // leaves just the mean self cost
 -4.79,  // too rare for calls that all cost the same
-16.00,  // calls its caller's outermost activation
 -1.35,  // a choice, with both ends nested activations
  7.86,  // a choice, with both ends in another object
  0.41,  // a choice, with both ends in its own object
  1.82,  // a choice, with both ends in one file
