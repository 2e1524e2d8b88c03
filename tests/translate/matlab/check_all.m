function check_all(folder)
% Compares each function in functions/ with its MEX file in FOLDER, whose name starts with mex_.
% It also runs on ranks, each of which has the same arguments but in check_ranks.
addpath(fullfile(fileparts(mfilename('fullpath')), 'functions'), folder);
rand('seed', 1);
randn('seed', 1);
n = 501;
X = randn(n, 3) + 3 * (rand(n, 1) > 0.5) .* [1 -1 0.5];
C = X(1:4, :) + 0.1;
y = double(X * [1; 2; -1] + randn(n, 1) > 0);
labels = randi(3, 1, n);
gaps = X;
gaps(1:7:end, 1) = NaN;
gaps(:, 2) = NaN;
gaps(8, :) = NaN;
gaps(9, :) = [-Inf NaN -Inf];
graph = sprand(n, n, 0.02) + speye(n);

% Each case has its arguments; those with n rows or columns are also tried with one and with none.
cases = {
  'kmeans_vectorized', {X, C, 20}
  'kmeans_vectorized', {X, C(1, :), 2}
  'kmeans_vectorized', {single(X), C, 3}
  'kmeans_loops', {X, C, 20}
  'kmeans_loops', {X, [C; 99 99 99], 2}
  'kmeans_columns', {X, 4}
  'em_full', {X, C, 5}
  'pca_scores', {X, 2}
  'pca_scores', {single(X), 2}
  'logistic', {X, y, 0.1}
  'logistic', {X, y > 0, 0.1}
  'extremes', {X}
  'extremes', {gaps}
  'least_squares', {X, y}
  'histogram_of', {gaps(:, 1)', [-1 2.5], 12}
  'class_statistics', {X', labels, 3}
  'power_iteration', {full(graph), ones(n, 1), 6}
  'power_iteration', {graph, ones(n, 1), 6}
  'collatz', {(-3:n - 4)', [2 1; 1 3]}
  'kernel_density', {single(X), C, 0.8}
  'farthest', {X, 4}
  'farthest', {single(round(X * 10) / 10), 3, 0.1}
  'weighted_roots', {abs(X(:, 1)), y > 0, 2}
  'weighted_roots', {abs(X(:, 1)), y > 0, 0.5}
  'quotients', {X, [0 2 1; 1 0 3; 4 1 0], C(1:2, :)}
  'quotients', {X, C(1:3, :), C}
  'quotients', {single(X), [0 2 1; 1 0 3; 4 1 0], eye(3) + 1}
  'lengths', {X, y}
  'lengths', {gaps, 0 * y}
  'lengths', {X .* 10 .^ randi([-300 300], n, 1), y}
};
warning('off', 'all');
warning('error', 'scfree:serial');
for row = 1:rows(cases)
  [name, given] = cases{row, :};
  before = elements_run();
  compare(name, given, false);
  assert(elements_run() > before, '%s ran no loop where it should', name);
  for count = [1 0]
    compare(name, cellfun(@(value) shortened(value, n, count), given, 'UniformOutput', false), true);
  end
end

check_accuracy(n);
check_ranks(X, graph);

% What no loop covers runs serially, with a warning.
assert_fails('scfree:serial', 'line 10', @() mex_weighted_roots(X(:, 1), y > 0, 1));
assert_fails('scfree:serial', 'singular', @() mex_quotients(X, ones(3), C));
warning('off', 'scfree:serial');
compare('quotients', {X, ones(3), C}, false);
assert_fails('', 'NaN', @() mex_lengths(X, gaps(:, 1)));
compare('weighted_roots', {X(:, 1), y > 0, 1}, false);
compare('kmeans_vectorized', {X, C, 0}, true);
compare('class_statistics', {X', labels - 1, 3}, true);

assert_fails('scfree:input', 'takes 3 arguments, not 2', @() mex_kmeans_loops(X, C));
assert_fails('scfree:input', 'C must be k x d, here 4 x 3, but is 4 x 2', @() mex_kmeans_loops(X, C(:, 1:2), 1));
assert_fails('scfree:input', 'rounds must be 1 x 1', @() mex_kmeans_loops(X, C, [1 2]));
assert_fails('scfree:input', 'keep must be logical', @() mex_weighted_roots(y, y, 1));
for wrong = {'text', {1}, struct(), int32(X), X * 1i, @sin, ones(2, 2, 2)}
  assert_fails('scfree:input', 'X must be', @() mex_extremes(wrong{1}));
end
assert_fails('scale:negative', 'the scale is -1', @() mex_weighted_roots(y, y > 0, -1));
assert_fails('Octave:index-out-of-bounds', 'out of bound', @() mex_kmeans_columns(X, n + 1));
clear('mex_extremes');
compare('extremes', {X}, false);
disp('all agree');
end

function check_accuracy(n)
% Through an inverse these residuals would be 1e-6.
S = hilb(10);
X = randn(n, 10) * S;
[right, left, fitted, ~, by_rows] = mex_quotients(X, S, [S; S(1, :)]);
residuals = {right * S - X, S * left - X', fitted * [S; S(1, :)] - X, by_rows * S - X};
assert(cellfun(@(r) norm(r, 'fro'), residuals) < 1e-14 * norm(X, 'fro'));
for scale = [1e-310 1e-200 1e200 1e305]
  X = scale * randn(n, 3);
  [whole, each] = mex_lengths(X, ones(n, 1));
  assert([whole; each], [norm(X, 'fro'); norm(X, 'rows')], -1e-10);
end
end

function check_ranks(X, graph)
[before, rank, ranks] = elements_run();
n = rows(X);
% The third has one row in all, and the last a complex root: they run serially.
inputs = {X, X(1:2, :), X(1, :), single(X), X - 100};
state = warning('off', 'scfree:serial');
for i = 1:numel(inputs)
  whole = inputs{i};
  own = own_rows(rows(whole), rank, ranks);
  keep = whole(:, 2)' > whole(1, 2) - 1;
  theirs = cell(1, 8);
  ours = cell(1, 9);
  rand('seed', 0);
  [theirs{:}, drawn] = pooled(whole, keep);
  theirs([2 7 8]) = {theirs{2}(own, :), theirs{7}(:, own), theirs{8}(own, :)};
  % The ranks would draw different numbers.
  rand('seed', rank);
  [ours{:}] = mex_pooled(ifelse(isempty(own), [], whole(own, :)), keep(:, own));
  assert_near('pooled', ours(1:8), theirs, ifelse(isa(whole, 'single'), 1e-4, 1e-9));
  if i < numel(inputs), assert(ours{9}, drawn); end
end
warning(state);
own = own_rows(n, rank, ranks);
for A = {graph, full(graph)}
  [y, back] = pooled_product(A{1}, X(:, 1), 2);
  ours = cell(1, 2);
  [ours{:}] = mex_pooled_product(A{1}(own, :), X(own, 1), 2);
  assert_near('pooled_product', ours, {y(own, :), back(own, :)}, 1e-9);
end
assert(elements_run() > before || rank < ranks - 1, 'own_rows ran no loop');
if ranks == 1, return; end
assert_fails('scfree:input', 'differ in scale', @() mex_pooled_product(graph(own, :), X(own, 1), rank));
assert_fails('scfree:input', 'differ in X', @() mex_pooled(X(:, 1:1 + (rank > 0)), true(1, n)));
assert_fails('scfree:input', 'keep must be', @() mex_pooled(X, true(1, n + (rank > 0))));
assert_fails('scfree:input', 'the clause own_rows', @() mex_extremes(X + rank));
before = elements_run();
mex_lengths(ones(600 * ranks, 3), ones(600 * ranks, 1));
assert(any(elements_run() - before == 600 * (1:ranks - 1)), 'the ranks did not divide the work');
end

function own = own_rows(n, rank, ranks)
% The last rank has nearly all. Of three, the first has one and the second none.
borders = [min(floor((1:ranks) / 2), n), n];
own = borders(rank + 1) + 1:borders(rank + 2);
end

function value = shortened(value, n, count)
if rows(value) == n, value = value(1:count, :); end
if columns(value) == n, value = value(:, 1:count); end
end

function compare(name, given, may_fail)
theirs = cell(1, nargout(name));
ours = theirs;
try
  [theirs{:}] = feval(name, given{:});
catch failure
  if ~may_fail, rethrow(failure); end
  assert_fails(strrep(failure.identifier, 'Octave:undefined-function', 'scfree:input'), '', @() assign_all(['mex_' name], given, numel(ours)));
  return;
end
[ours{:}] = feval(['mex_' name], given{:});
assert_near(name, ours, theirs, ifelse(any(cellfun(@(value) isa(value, 'single'), given)), 1e-4, 1e-9));
end

function assert_near(name, ours, theirs, tolerance)
for i = 1:numel(ours)
  a = ours{i};
  b = theirs{i};
  assert(isequal(size(a), size(b)) && strcmp(class(a), class(b)), 'result %d of %s is a %s %s, not a %s %s', ...
         i, name, mat2str(size(a)), class(a), mat2str(size(b)), class(b));
  near = a == b | (isnan(a) & isnan(b)) | abs(a - b) <= tolerance * (1 + abs(b));
  assert(all(near(:)), 'result %d of %s differs by %g', i, name, max(abs(a(:) - b(:))));
end
end

function assign_all(name, given, count)
results = cell(1, count);
[results{:}] = feval(name, given{:});
end

function assert_fails(identifier, words, action)
try
  action();
catch failure
  assert(strcmp(failure.identifier, identifier) && (isempty(words) || any(strfind(failure.message, words))), ...
         '%s failed with %s: %s', func2str(action), failure.identifier, failure.message);
  return;
end
error('%s did not fail', func2str(action));
end
