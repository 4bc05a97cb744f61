bind argot_link_receiver argot_cover #("link: a gap shows in an idle word, in a burst", 2) u_gap (
    .clk_i, .rst_ni, .hit_i(2'(heard_i && !in_order && round_i == retry_o) << (count_i != '0)));
bind argot_link_receiver argot_cover #("link: drops a burst of the old round") u_old (
    .clk_i, .rst_ni, .hit_i(heard_i && count_i != '0 && round_i != retry_o));
bind argot_link_receiver argot_cover #("link: drops a data word for lack of room") u_full (
    .clk_i, .rst_ni, .hit_i(valid_i && !control_i && !write));
