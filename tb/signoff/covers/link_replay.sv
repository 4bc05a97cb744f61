bind argot_link_replay argot_cover #("link: the window is full") u_full (
    .clk_i, .rst_ni, .hit_i(in_valid_i && !in_ready_o));
bind argot_link_replay argot_cover #("link: a retry finds a burst open, finds none", 2) u_retry (
    .clk_i, .rst_ni, .hit_i(2'(asked) << between_i));
