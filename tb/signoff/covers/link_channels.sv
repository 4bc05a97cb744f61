bind argot_link_channels argot_cover #("link: a channel passes one that has XOFF") u_passes (
    .clk_i, .rst_ni(up_i), .hit_i(in_ready_o != '0 && (in_valid_i & ~far_xon_i) != '0));
