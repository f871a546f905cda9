// Written by `./dev estimator`. weights.h says what these are.
 -0.03,  1.53,  2.62,  3.17,  3.27,  2.81,  1.58, -0.67, -3.90,  // price out over price in: one call out
 -0.51,  0.25,  0.84,  1.16,  1.34,  1.03,  0.47, -0.39, -1.62,  // price out over price in: a few calls out
 -2.68, -0.72, -0.08,  0.10, -0.40, -0.67, -0.97, -1.55, -2.18,  // price out over price in: many calls out
 -2.15,  0.77,  2.86,  4.09,  4.67,  4.28,  3.30,  1.47, -1.13,  // price out over price in: one call out, one in
 -1.94, -0.37,  0.79,  1.33,  1.64,  1.29,  0.89,  0.20, -0.79,  // price out over price in: a few calls out, one in
 -1.37, -0.41, -0.02,  0.20, -0.39, -1.38, -2.09, -2.65, -3.30,  // price out over price in: many calls out, one in
 -0.31, -0.05, -0.01,  0.05,  0.12,  0.10,  0.16,  0.19, -0.05,  // calls out over calls in: estimated counts
  1.82, -0.05, -0.63,  0.36,  0.11,  0.09,  0.13,  0.22, -0.33,  // calls out over calls in: recorded counts
 -3.17,  0.99,  3.97,  5.79,  6.59,  5.87,  4.43,  1.77, -1.99,  // cost out over cost in: one call out
  0.03,  0.91,  1.51,  1.86,  2.20,  1.59,  0.69, -0.55, -2.26,  // cost out over cost in: a few calls out
 -0.30, -0.68, -0.71, -0.71, -0.70, -0.75, -0.78, -0.80, -0.22,  // cost out over cost in: many calls out
 -5.08, -3.21, -1.77, -0.57,  1.10,  3.77,  6.57, 10.31, 15.23,  // price in over the mean: seldom called
 -6.99, -4.01, -1.69,  0.05,  0.78,  1.00,  0.96,  0.87,  1.16,  // price in over the mean: called now and then
  0.16, -0.26, -0.68, -1.22, -1.46, -2.13, -1.70, -1.32, -1.58,  // price in over the mean: called about every time
 -0.41, -0.62, -0.56, -0.70, -0.83, -0.94, -0.06, -0.01, -0.50,  // price in over the mean: called in a loop
  1.72,  1.27,  0.86,  0.19, -0.50, -0.75, -0.34,  1.63,  4.86,  // price in over the mean: called exactly every time
  3.10,  2.79,  2.40,  1.66,  0.28, -1.19, -2.11, -3.65, -5.69,  // price in over the mean: called exactly every time, at one price
 -3.66, -0.53,  0.55,  1.54,  1.27,  0.31, -0.79, -0.99, -1.03,  // price out over that of the arc that led in
  2.10,  2.46,  2.59,  2.31,  1.36,  0.48, -0.15, -1.29, -3.10,  // self cost, by what a call has left over the mean: same every time
  0.55,  0.67,  0.83,  0.85,  0.72,  0.42, -0.27, -1.15, -3.16,  // self cost, by what a call has left over the mean: no sign of a loop
  2.73,  1.63,  0.89,  0.58,  0.14, -0.26, -0.82, -2.16, -4.00,  // self cost, by what a call has left over the mean: some sign of a loop
  1.22,  0.52,  0.46,  0.35,  0.11, -0.66, -1.82, -2.00, -2.12,  // self cost, by what a call has left over the mean: a loop
  0.37,  1.42,  2.12,  2.38,  2.15,  1.18, -0.03, -1.69, -5.03,  // self cost, by price in over the mean self cost: no sign of a loop
  0.58,  0.51,  0.40,  0.17,  0.03, -0.12, -1.13, -2.24, -4.04,  // self cost, by price in over the mean self cost: a loop
  4.02,  // equal estimated counts: 1
  1.20,  // equal estimated counts: 2 or 3
  0.44,  // equal estimated counts: 4 to 15
  4.11,  // equal estimated counts: more
  7.88,  // equal recorded counts: 1
  5.99,  // equal recorded counts: 2 or 3
  5.16,  // equal recorded counts: 4 to 15
  6.67,  // equal recorded counts: more
  3.65,  // as many calls as the arc that led in
  2.54,  // as many calls as it began with
 -1.52,  // as many calls as all other callers made
 -5.46,  // cannot fit an estimated flow
-16.00,  // cannot fit a recorded flow
  5.55,  // leaves just the mean self cost
 -4.83,  // too rare for calls that all cost the same
-16.00,  // calls its caller's outermost activation
 -1.26,  // a choice, with both ends nested activations
  7.86,  // a choice, with both ends in another object
  0.40,  // a choice, with both ends in its own object
  1.85,  // a choice, with both ends in one file
