// One slot of a RAM with a registered read. It assumes that the RAM returns what was last written
// there, so connect it to the RAM's own ports. Lemmas then need not look into the RAM.
//
// The solver chooses the slot, which stands for all. So a property of the word just read may be
// assumed while other_o is high, as long as it is asserted whenever it is assumed: its first failure
// is found by watching the slot that was read then. A property that compares that word with another
// needs two slots, so that one can watch the word just read, and the second the other word.
module argot_watched_slot #(
    parameter int Width = 8,
    parameter int AddressWidth = 4
) (
    input logic                    clk_i,
    input logic [AddressWidth-1:0] slot_i,  // constant

    input logic                    write_i,
    input logic [AddressWidth-1:0] write_address_i,
    input logic [       Width-1:0] write_data_i,
    input logic                    read_i,
    input logic [AddressWidth-1:0] read_address_i,
    input logic [       Width-1:0] read_data_i,

    output logic [Width-1:0] word_o,
    output logic             other_o  // the last edge read another slot
);
  logic [Width-1:0] read_word_q;
  logic read_q = 1'b0, watched_q;

  always_ff @(posedge clk_i) begin
    if (write_i && write_address_i == slot_i) word_o <= write_data_i;
    read_q <= read_i;
    watched_q <= read_address_i == slot_i;
    read_word_q <= word_o;
  end

  assign other_o = read_q && !watched_q;

  argot_rule #(1) gives_its_word (read_q && watched_q, read_data_i == read_word_q);
endmodule
