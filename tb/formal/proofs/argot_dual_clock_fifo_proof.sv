// argot_dual_clock_fifo with its reset handshakes, from any state. Only the first reset is
// assumed: both clocks run freely, and either end is reset at any later time. Words are dropped only
// in a flush, when both ends are down and one is told to clear, and then all are. An end that goes
// down comes up only after a flush. Without Resets, lemmas carry the proof to large depths.
module argot_dual_clock_fifo_proof #(
    parameter int Width = 1,
    parameter int Depth = 2,
    parameter bit PowerUpValues = 1'b0,  // start the handshake from these, with no first reset
    parameter bit Resets = 1'b1  // or else start from empty, and keep both ends up
) (
    input logic             in_clk_i,
    input logic             in_rst_ni,
    input logic             in_busy_i,
    input logic [Width-1:0] in_data_i,
    input logic             in_valid_i,

    input logic out_clk_i,
    input logic out_rst_ni,
    input logic out_busy_i,
    input logic out_ready_i
);
  typedef logic [$clog2(Depth):0] pointer_t;

  wire step = 1'b1;
  logic in_up_i, in_clear_i, in_ready_o, out_up_i, out_clear_i, out_valid_o, flush;
  logic [Width-1:0] out_data_o;
  logic [1:0] in_link, out_link, up, up_q = '0, unflushed_q = '0;
  pointer_t held;
  logic live;

  if (PowerUpValues) begin : g_power_up_values
    assign live = 1'b1;
  end else begin : g_any_state
    argot_power_up u_power_up ({out_clk_i, in_clk_i}, {out_rst_ni, in_rst_ni}, live);
  end

  if (Resets) begin : g_handshakes
    argot_reset_handshake u_in_reset (
        .clk_i  (in_clk_i),
        .rst_ni (in_rst_ni),
        .busy_i (in_busy_i),
        .up_o   (in_up_i),
        .clear_o(in_clear_i),
        .link_o (in_link),
        .link_i (out_link)
    );
    argot_reset_handshake u_out_reset (
        .clk_i  (out_clk_i),
        .rst_ni (out_rst_ni),
        .busy_i (out_busy_i),
        .up_o   (out_up_i),
        .clear_o(out_clear_i),
        .link_o (out_link),
        .link_i (in_link)
    );
  end else begin : g_always_up
    assign {in_up_i, out_up_i, in_clear_i, out_clear_i} = 4'b1100;
  end

  argot_dual_clock_fifo #(.Width(Width), .Depth(Depth)) u_dut (.*);

  assign up = live ? {out_up_i, in_up_i} : '0;
  assign flush = !live || (up == '0 && (in_clear_i || out_clear_i));

  always_ff @(posedge step) begin
    up_q <= up;
    unflushed_q <= flush ? '0 : unflushed_q | up;
  end

  argot_rule in_comes_up_flushed (up[0] && !up_q[0], !unflushed_q[0]);
  argot_rule out_comes_up_flushed (up[1] && !up_q[1], !unflushed_q[1]);

  argot_queue_rules #(.Width(Width), .Capacity(Depth + 1)) words (
      .clk_i     (step),
      .rst_ni    (!flush),
      .live_i    (live),
      .push_i    (in_clk_i && in_valid_i && in_ready_o),
      .in_data_i,
      .offer_i   (out_valid_o),
      .pop_i     (out_clk_i && out_valid_o && out_ready_i),
      .out_data_i(out_data_o),
      .held_o    (held)
  );
  argot_avalon_st_rules #(.Width(Width)) out (
      .clk_i  (out_clk_i),
      .rst_ni (out_up_i),
      .live_i (up[1]),
      .data_i (out_data_o),
      .valid_i(out_valid_o),
      .ready_i(out_ready_i)
  );
  argot_wait_rule #(.Most(4)) no_loss (
      .clk_i    (step),
      .waiting_i(up[1] && held != '0 && !out_valid_o),
      .counts_i (out_clk_i)
  );
  argot_wait_rule #(.Most(3)) room (
      .clk_i    (step),
      .waiting_i(up[0] && held < Depth && !in_ready_o),
      .counts_i (in_clk_i)
  );

  // The pointers, where they enter the synchronisers. One may jump only while its reader is down.
  pointer_t write_q, read_q, write_change, read_change;
  logic dropped_q = 1'b0;

  assign write_change = write_q ^ u_dut.u_write_pointer.d_i;
  assign read_change  = read_q ^ u_dut.u_read_pointer.d_i;

  always_ff @(posedge step) begin
    write_q <= u_dut.u_write_pointer.d_i;
    read_q  <= u_dut.u_read_pointer.d_i;
    if (flush && held != '0) dropped_q <= 1'b1;
  end

  argot_rule write_pointer_is_gray (up[1] && write_change != '0, $countones(write_change) == 1);
  argot_rule read_pointer_is_gray (up[0] && read_change != '0, $countones(read_change) == 1);

  always_comb wraps : cover (up[1] && read_change != '0 && u_dut.u_read_pointer.d_i == '0);

  if (Resets) begin : g_resets
    always_comb works_after_dropping_words : cover (dropped_q && out_valid_o);
  end else begin : g_lemmas
    logic started_q = 1'b0;

    always_ff @(posedge step) started_q <= 1'b1;
    always_comb
      assume (started_q || {
        u_dut.write_q, u_dut.write_gray_q, u_dut.read_q, u_dut.read_gray_q, u_dut.offer_q,
        write_q, read_q, out.g_handshake.stalled_q
      } == '0);

    function automatic pointer_t gray(pointer_t count);
      return count ^ count >> 1;
    endfunction

    function automatic pointer_t count_of(pointer_t code);
      pointer_t count;
      for (int i = 0; i < $bits(code); i++) count[i] = ^(code >> i);
      return count;
    endfunction

    // How far the read pointer, and the copies in both synchronisers, lag behind the write pointer.
    pointer_t read_2, read_1, read, write_2, write_1, read_bit, write_bit;

    assign read_2 = u_dut.write_q - count_of(u_dut.u_read_pointer.second_q);
    assign read_1 = u_dut.write_q - count_of(u_dut.u_read_pointer.first_q);
    assign read = u_dut.write_q - u_dut.read_q;
    assign write_2 = u_dut.write_q - count_of(u_dut.u_write_pointer.second_q);
    assign write_1 = u_dut.write_q - count_of(u_dut.u_write_pointer.first_q);
    assign read_bit = u_dut.u_read_pointer.unsettled;
    assign write_bit = u_dut.u_write_pointer.unsettled;

    argot_rule lemma_gray (
        live, u_dut.read_gray_q == gray(u_dut.read_q) && u_dut.write_gray_q == gray(u_dut.write_q)
    );
    argot_rule lemma_order (
        live,
        Depth >= read_2 && read_2 >= read_1 && read_1 >= read && read >= write_2 && write_2 >= write_1
    );
    argot_rule lemma_reading (
        read_bit != '0, read_bit == (u_dut.read_gray_q ^ gray(u_dut.read_q - 1)) && read_1 > read
    );
    argot_rule lemma_writing (
        write_bit != '0,
        write_bit == (u_dut.write_gray_q ^ gray(u_dut.write_q - 1)) && write_1 != '0
    );
    argot_rule lemma_counts (
        live,
        words.pushed_q == u_dut.write_q && pointer_t'(words.popped_q + out_valid_o) == u_dut.read_q
    );
    argot_rule lemma_word (
        pointer_t'(words.watched_q - u_dut.read_q) < read,
        u_dut.words_q[words.watched_q%Depth] == words.word_q
    );
    argot_rule lemma_no_loss (
        no_loss.waited_q != '0 && !out_valid_o,
        read > (write_bit != '0) && (no_loss.waited_q < 2 || write_1 < read)
            && (no_loss.waited_q < 3 || write_2 < read) && no_loss.waited_q < 4
    );
    argot_rule lemma_room (
        room.waited_q != '0 && !in_ready_o,
        read_2 - read > (read_bit != '0) && (room.waited_q < 2 || read_1 < read_2) && room.waited_q < 3
    );
  end
endmodule
